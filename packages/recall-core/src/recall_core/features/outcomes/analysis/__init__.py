"""Judging how a command went, and whether a later one fixed it. Nothing here touches the store.

`verdicts.judge` turns a command and its output into a `Run`, with one of the `causes` if it failed.
`pairs.pair` looks back from a success for the failures that it fixed: those with the same goal (`goals`)
whose change (`differences`) is a real fix (`fixes`, `options`).
"""
