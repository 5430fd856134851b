"""The background process that applies the journal and runs model jobs: `python -m recall_core.worker`."""
