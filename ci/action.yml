name: cfdb
description: Tests a repository's cfdb rules, fails on new violations, and summarises the change.
inputs:
  working-directory:
    description: The folder of the workspace.
    default: .
  since:
    description: >-
      The revision whose findings are not new. By default it is the base of a pull request, and on any other event
      there is none, so that every finding counts.
    default: ""
  rules:
    description: Files, folders or rule ids, one on each line. By default, all the rules in .cfdb/.
    default: ""
  review:
    description: Whether to add `cfdb run review` to the job's summary, where there is a revision to compare with.
    default: "true"
  binary:
    description: A cfdb to run. By default the action builds its own revision once, and keeps that in the cache.
    default: ""
outputs:
  exit-code:
    description: That of `cfdb check`. 0 is a pass, 1 a violation, 2 an error, and 3 says that the facts cannot tell.
    value: ${{ steps.check.outputs.exit-code }}
  sarif:
    description: The path of a SARIF log with all findings. Empty if the check could not run.
    value: ${{ steps.check.outputs.sarif }}
  review:
    description: The path of the review in Markdown, which fits a comment. Empty if there is none.
    value: ${{ steps.check.outputs.review }}
runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/.."
        hash=$(find Cargo.* crates rules examples -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
        echo "hash=${hash%% *}" >> "$GITHUB_OUTPUT"
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/cfdb-tool
        key: cfdb-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/.."
        CARGO_TARGET_DIR=$RUNNER_TEMP/cfdb-build cargo xtask install --root "$RUNNER_TEMP/cfdb-tool"
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/cfdb-tool
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CFDB: ${{ inputs.binary || format('{0}/cfdb-tool/bin/cfdb', runner.temp) }}
        SINCE: ${{ inputs.since }}
        RULES: ${{ inputs.rules }}
        REVIEW: ${{ inputs.review }}
      run: bash "$GITHUB_ACTION_PATH/action.sh"
