# pre-commit installs this repository's root, which is empty, and then these folders of the same clone.
# They must stay paths: the recall-core on PyPI is an unrelated project.
- id: recall-check
  name: recall check
  description: Apply the rules in recall.toml to what is staged.
  entry: recall check --staged
  language: python
  additional_dependencies: &packages
    - ./packages/recall-core
    - ./packages/recall-repo
    - ./packages/recall-team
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
  additional_dependencies: *packages
  stages: [commit-msg]
  always_run: true
  minimum_pre_commit_version: "3.2.0"
