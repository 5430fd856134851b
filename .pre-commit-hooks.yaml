# pre-commit installs this repository's root, which brings each package from the same clone.
- id: recall-check
  name: recall check
  description: Apply the rules in recall.toml to what is staged.
  entry: recall check --staged
  language: python
  stages: [pre-commit]
  # A commit that only deletes files would otherwise be passed over.
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: recall-check-message
  name: recall check of the message
  description: Apply the rules in recall.toml to the commit message.
  entry: recall check
  args: [--message]
  language: python
  stages: [commit-msg]
  always_run: true
  minimum_pre_commit_version: "3.2.0"
