"""The classifier's word lists. They hold no decisions."""
