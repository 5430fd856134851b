"""Limits that `recall-hook` needs before it has imported anything else."""

MAX_PAYLOAD_BYTES = 32 << 20
