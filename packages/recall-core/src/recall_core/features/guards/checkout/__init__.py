"""What calls and git show of the work in a checkout, for checks and for the end of a turn."""
