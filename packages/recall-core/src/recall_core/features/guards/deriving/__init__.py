"""Working out a rule's guards when it changes, and saying what they stop and what was lost."""
