- id: kb-lint
  name: kb lint
  description: Check the links and front matter of the knowledge base.
  entry: kb lint
  language: python
  # Deleting or renaming any file can break a link in a note that did not change.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: kb-check
  name: kb check
  description: Find what the cards forbid in the files being committed.
  entry: kb check
  language: python
  additional_dependencies: [ast-grep-py]
  types: [text]
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
