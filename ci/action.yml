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
  package:
    description: >-
      The path or URL of an archive of `cargo xtask dist`. By default it is the one for this runner in the release of
      the action's version, in the action's own repository.
    default: ""
  sha256:
    description: The hash that the archive must have. By default it is not checked.
    default: ""
  binary:
    description: A cfdb that is installed already, to run instead of a package.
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
    - if: inputs.binary == ''
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
        SHA256: ${{ inputs.sha256 }}
        RELEASES: ${{ github.server_url }}/${{ github.action_repository }}/releases/download
        PLATFORM: ${{ runner.os == 'macOS' && 'macos' || 'linux' }}-${{ runner.arch == 'ARM64' && 'aarch64' || 'x86_64' }}
      run: |
        version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$GITHUB_ACTION_PATH/../Cargo.toml")
        released=$RELEASES/v$version/cfdb-$version-$PLATFORM.tar.gz
        bash "$GITHUB_ACTION_PATH/install.sh" "${PACKAGE:-$released}" "$RUNNER_TEMP/cfdb-tool" "$SHA256"
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CFDB: ${{ inputs.binary || format('{0}/cfdb-tool/bin/cfdb', runner.temp) }}
        SINCE: ${{ inputs.since }}
        RULES: ${{ inputs.rules }}
        REVIEW: ${{ inputs.review }}
      run: bash "$GITHUB_ACTION_PATH/action.sh"
