- id: kb-lint
  name: kb lint
  description: Check the links and front matter of the knowledge base.
  entry: kb lint
  language: python
  # Deleting or renaming any file can break a link in a note that did not change.
  pass_filenames: false
  always_run: true
