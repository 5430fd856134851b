"""Asking a model: which backend, within what budget, with which words, and whether to believe the answer."""
