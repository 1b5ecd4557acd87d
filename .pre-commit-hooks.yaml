# Both hooks run the cfdb on PATH.
- id: cfdb
  name: cfdb check
  description: Fails on the findings that the last commit did not have.
  entry: ci/pre-commit.sh
  language: script
  pass_filenames: false
  always_run: true
- id: cfdb-test
  name: cfdb test
  description: Runs the rules against their examples when one of them changes.
  entry: cfdb test --allow-untested
  language: system
  pass_filenames: false
  files: (^|/)\.cfdb/(rules|predicates)/
