"""Asking a model: choosing a backend, keeping to the budget, and checking the answer."""
