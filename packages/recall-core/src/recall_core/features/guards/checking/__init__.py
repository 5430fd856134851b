"""Applying rules to a git diff, whoever or whatever made it.

`changes` reads the files from git, and `renames` pairs them. `sieve` says which can matter to a guard, and
`diff` has `checkout.diffs` try it on those, as a backtest does.
"""
