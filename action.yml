name: driftlint
description: Predict Argo CD drift before merge, on the line that causes it.
branding:
  icon: git-pull-request
  color: orange

inputs:
  paths:
    description: Files or folders to report on, one a line. By default, the whole repository.
  applications:
    description: Names, ids or globs of the Applications to report on, one a line. By default, all.
  working-directory:
    description: The folder to run in, from the workspace.
    default: .
  config:
    description: The configuration file. By default, .driftlint.yaml where there is one.
  extends:
    description: A shared configuration, which that of the repository adds to.
  rendered:
    description: Renders that an earlier step made, as APP=FILE, one a line. FILE may be a folder.
  clusters:
    description: A file with the output of argocd cluster list -o json.
  application-files:
    description: Files or folders with Applications that live in another repository, one a line.
  min-severity:
    description: Hide findings below this severity (error, warning or note). They still count for fail-on.
  rules:
    description: Ids or globs of the rules to report, one a line. By default, all.
  values:
    description: Value files for charts that no Application deploys, one a line.
  set:
    description: Values as key=value for charts that no Application deploys, one a line.
  assume-diff:
    description: Judge every Application under client-side, server-side-apply or server-side-diff.
  since:
    description: >-
      Report only what is new since this commit, branch or tag. With auto, that is the base of a pull request or merge
      group, and other events report everything. With none, every event reports everything.
    default: auto
  baseline:
    description: A file of known findings, which are not reported. By default, the configuration's.
  fail-on:
    description: The least severity that fails the step (error, warning or note), or never. By default, failOn, or error.
  require-complete:
    description: Fail the step if anything was not checked in full.
    default: 'false'
  comment:
    description: Review the pull request, with inline comments and one summary comment.
    default: 'true'
  suggest:
    description: Prove fixes on a scratch copy, and offer those that lie inside the diff as suggestions.
    default: 'true'
  sarif:
    description: Make SARIF. It covers the whole repository, so without it a run renders only what the change can reach.
    default: 'true'
  sarif-file:
    description: Where to write SARIF for the whole repository, from the workspace. By default, a temporary file.
  upload-sarif:
    description: Send SARIF for the whole repository to code scanning.
    default: 'false'
  category:
    description: A name that keeps this job's comments and alerts apart from those of other driftlint jobs.
  cache:
    description: Keep the cache between runs (true or false). With all, downloads are kept even where forks can read them.
    default: 'true'
  offline:
    description: Download no chart, repository or tool.
    default: 'false'
  allowed-hosts:
    description: The only hosts that may be contacted for charts and repositories, one a line. Globs are allowed.
  helm:
    description: The helm program to use.
  kustomize:
    description: The kustomize program to use.
  token:
    description: The token for comments, for code scanning and for git fetches from this GitHub. It may be empty.
    default: ${{ github.token }}

outputs:
  errors:
    description: The number of errors, counted by cause. In a comparison, the new ones.
  warnings:
    description: The number of warnings, counted likewise.
  notes:
    description: The number of notes, counted likewise.
  fixed:
    description: The number of causes that the change fixes.
  not-checked:
    description: The number of Applications and standalone sources that were not checked in full.
  json-file:
    description: The path of the report as JSON.
  sarif-file:
    description: The path of the SARIF file. Empty where none was made, as after a passing fault.

runs:
  using: node24
  main: dist/action.js
