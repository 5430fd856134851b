"""The background process that applies the journal and runs model jobs. `python -m` starts it."""
