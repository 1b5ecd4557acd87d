# Copy to .github/workflows/cfdb.yml, and set the two values under `env`.
name: cfdb
on:
  pull_request:
  # Code scanning compares with the default branch.
  push:
    branches: [main]
permissions:
  contents: read
  actions: read
  security-events: write
env:
  # These stand here, and not in the repository's variables, which a pull request from a fork does not get.
  CFDB_PACKAGE: https://example.invalid/cfdb-0.1.0-linux-x86_64.tar.gz # an archive of `cargo xtask dist`
  CFDB_SHA256: THE_HASH_OF_THAT_FILE
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # a pull request is checked out as a merge, whose first parent is the base
          submodules: recursive
          persist-credentials: false
      - name: Install cfdb
        run: |
          mkdir -p ~/cfdb && cd ~/cfdb
          curl --fail --silent --show-error --location --output cfdb.tar.gz "$CFDB_PACKAGE"
          echo "$CFDB_SHA256  cfdb.tar.gz" | sha256sum --check
          tar -xzf cfdb.tar.gz --strip-components=1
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
