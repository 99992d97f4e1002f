- id: archproof
  name: archproof
  description: Refuses a commit that adds a violation of the architecture.
  entry: archproof check --staged
  language: python
  # A change to a manifest, or a deleted file, can alter what other files import.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: archproof-all
  name: archproof (whole tree)
  description: Checks the whole tree, as `pre-commit run --all-files` needs where nothing is staged.
  entry: archproof check
  language: python
  pass_filenames: false
  always_run: true
