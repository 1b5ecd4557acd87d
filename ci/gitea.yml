# Copy to .gitea/workflows/cfdb.yml, and set the two values under `env`.
# The runner's image needs Rust 1.95 or later, g++, and Node with npm.
name: cfdb
on: pull_request
env:
  CFDB_REPOSITORY: https://example.invalid/cfdb.git
  CFDB_REVISION: main # a tag or a full commit id
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the branch itself is checked out, and --since needs the commit where it left the base
          submodules: recursive
      - name: Build cfdb
        run: |
          git init --quiet /tmp/cfdb
          cd /tmp/cfdb
          git fetch --quiet --depth 1 "$CFDB_REPOSITORY" "$CFDB_REVISION"
          git checkout --quiet FETCH_HEAD
          cargo xtask install --root ~/cfdb
      - name: Test the rules
        run: ~/cfdb/bin/cfdb test --allow-untested
      - name: Fail on new violations
        env:
          BASE: ${{ github.base_ref }}
        run: ~/cfdb/bin/cfdb check --since "origin/$BASE...HEAD"
