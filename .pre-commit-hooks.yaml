- id: driftlint
  name: driftlint
  description: Predicts the Argo CD drift that the staged changes would cause.
  entry: driftlint --staged
  language: node
  # Any file may feed a render, and so may deleting one, which pre-commit never passes on.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

# The same on the machine's own Node, with nothing for npm to install.
- id: driftlint-system
  name: driftlint
  description: Predicts the Argo CD drift that the staged changes would cause. Needs Node 20 or later on PATH.
  entry: dist/cli.js --staged
  language: script
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
