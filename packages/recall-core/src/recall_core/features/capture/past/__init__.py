"""`recall learn`: proposing the rules that the user typed in past sessions.

`transcripts` lists the files, `prompts` streams them from their `bookmarks`, and `model_opinion` may ask a
model. `tally` counts each rule's repeats, and `proposals` stores the new ones. `run` takes those steps in
turn, and `output` prints.
"""
