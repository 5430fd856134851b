"""Every change to a memory, and which memories may be shown to an agent.

Each transition is one named function, and only `history` writes a memory's row:

- `remember` creates a memory, or reinforces the one that has the same words.
- `curation` holds what the user does: edit, approve, reject, delete, restore, set guards, undo and erase.
- `deciding` turns `recall keep` and `recall drop` into those, and `review` does so for the review queue.
- `automatic` holds what features and models do: refine, retract, sharpen, demote, merge and reconsider.
- `imports` admits whole memories from a file.
- `replicas` takes them in from another of the user's stores.
- `adopted` keeps the rules of an adopted file in step with it. They are never reconciled.
- `team_changes` stores a team's rules, which are not reconciled either. `team` says which of them hold.
- `reconcile` supersedes or flags the rules that a rule affects. Whatever brings a rule into force calls it.
- `splitting` moves and copies memories when a project is split.
- `timeline`, `repeats` and `sourced_facts` do the same for facts, which are known by their value.
"""
