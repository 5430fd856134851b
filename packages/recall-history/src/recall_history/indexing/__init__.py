"""Filling the history from the hosts' transcripts, and erasing from it.

`sources` finds the transcripts, `reading` turns their new rows into entries, and `indexer` writes those that
may be kept. `positions` remembers how far each has been read.
"""
