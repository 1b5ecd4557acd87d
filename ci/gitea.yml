# Copy to .gitea/workflows/cfdb.yml, and set the repository variable CFDB_REPOSITORY to cfdb's git URL.
# The runner's image needs Rust 1.95 or later, g++, and Node for the checkout action.
name: cfdb
on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
      REPOSITORY: ${{ vars.CFDB_REPOSITORY }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # --since needs the base commit
      - name: Build cfdb
        run: |
          git clone --depth 1 "$REPOSITORY" /tmp/cfdb
          cd /tmp/cfdb
          cargo xtask install --root ~/cfdb
      - name: Test the rules
        run: ~/cfdb/bin/cfdb test
      - name: Fail on new violations
        run: ~/cfdb/bin/cfdb check --since "$BASE"
