# Copy to .github/workflows/cfdb.yml, and set the repository variable CFDB_REPOSITORY to cfdb's git URL.
name: cfdb
on: pull_request
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # --since needs the base commit
      - uses: actions/cache@v4
        id: tool
        with:
          path: ~/cfdb
          key: cfdb-${{ runner.os }}-1 # raise the number to upgrade
      - name: Build cfdb
        if: steps.tool.outputs.cache-hit != 'true'
        env:
          REPOSITORY: ${{ vars.CFDB_REPOSITORY }}
        run: |
          git clone --depth 1 "$REPOSITORY" "$RUNNER_TEMP/cfdb"
          cd "$RUNNER_TEMP/cfdb"
          cargo xtask install --root ~/cfdb
      - name: Test the rules
        run: ~/cfdb/bin/cfdb test
      - name: Fail on new violations
        run: ~/cfdb/bin/cfdb check --since "$BASE" --format github
      - name: Report all findings
        if: ${{ !cancelled() }}
        run: |
          ~/cfdb/bin/cfdb check --since "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          ~/cfdb/bin/cfdb check --format sarif > "$RUNNER_TEMP/cfdb.sarif" || true
      - uses: github/codeql-action/upload-sarif@v3
        if: ${{ !cancelled() }}
        with:
          sarif_file: ${{ runner.temp }}/cfdb.sarif
