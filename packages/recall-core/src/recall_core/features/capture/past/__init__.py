"""`recall learn`: proposing the rules that the user typed in past sessions.

`finding` lists the transcripts, `reading` streams them from their `bookmarks`, and `consulting` may ask a
model. `tallying` counts each rule's repeats, and `proposing` stores the new ones. `running` takes those steps
in turn, and `showing` prints.
"""
