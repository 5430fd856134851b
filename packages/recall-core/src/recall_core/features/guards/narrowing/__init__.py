"""Letting a stopped call through. `changes` alters the guards, and `replay` plays past stops against them."""
