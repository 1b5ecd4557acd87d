# Copy to .github/workflows/cfdb.yml, and set the two values under `env`.
name: cfdb
on:
  pull_request:
  # Only a cache that the default branch has made serves every pull request, and code scanning compares with that branch.
  push:
    branches: [main]
permissions:
  contents: read
  actions: read
  security-events: write
env:
  # These stand here, and not in the repository's variables, which a pull request from a fork does not get.
  CFDB_REPOSITORY: https://example.invalid/cfdb.git
  CFDB_REVISION: main # a tag or a full commit id; the build is kept until this changes
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is the base
          submodules: recursive
          persist-credentials: false
      - uses: actions/cache/restore@v5
        id: tool
        with:
          path: ~/cfdb
          key: cfdb-${{ runner.os }}-${{ runner.arch }}-${{ env.CFDB_REVISION }}
      - name: Build cfdb
        if: steps.tool.outputs.cache-hit != 'true'
        run: |
          git init --quiet "$RUNNER_TEMP/cfdb"
          cd "$RUNNER_TEMP/cfdb"
          git fetch --quiet --depth 1 "$CFDB_REPOSITORY" "$CFDB_REVISION"
          git checkout --quiet FETCH_HEAD
          cargo xtask install --root ~/cfdb
      # Saved now, since a job that fails saves nothing at its end.
      - uses: actions/cache/save@v5
        if: steps.tool.outputs.cache-hit != 'true'
        with:
          path: ~/cfdb
          key: ${{ steps.tool.outputs.cache-primary-key }}
      - name: Test the rules
        run: ~/cfdb/bin/cfdb test --allow-untested
      - name: Fail on new violations
        if: github.event_name == 'pull_request'
        run: ~/cfdb/bin/cfdb check --since HEAD^1 --format github
      - name: Summarise the findings
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: ~/cfdb/bin/cfdb check --since HEAD^1 --format markdown >> "$GITHUB_STEP_SUMMARY" || true
      - name: Summarise the change
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: ~/cfdb/bin/cfdb run review --since HEAD^1 --format markdown >> "$GITHUB_STEP_SUMMARY" || true
      - name: List all findings
        id: sarif
        if: ${{ !cancelled() }}
        # The log of a check that could not run lacks findings, and would close their alerts.
        run: |
          code=0
          ~/cfdb/bin/cfdb check --format sarif > "$RUNNER_TEMP/cfdb.sarif" || code=$?
          case $code in 0 | 1 | 3) echo "is-whole=true" >> "$GITHUB_OUTPUT" ;; esac
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.sarif.outputs.is-whole == 'true' }}
        continue-on-error: true # the repository may have no code scanning
        with:
          sarif_file: ${{ runner.temp }}/cfdb.sarif
          category: cfdb
