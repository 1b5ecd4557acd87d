# Copy to .gitea/workflows/cfdb.yml, and set the two values under `env`.
# The runner's image needs git and curl, and cargo if the workspace has Rust.
name: cfdb
on: pull_request
env:
  CFDB_PACKAGE: https://example.invalid/cfdb-0.1.0-linux-x86_64.tar.gz # an archive of `cargo xtask dist`
  CFDB_SHA256: THE_HASH_OF_THAT_FILE
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the branch itself is checked out, and --since needs the commit where it left the base
          submodules: recursive
      - name: Install cfdb
        run: |
          mkdir -p ~/cfdb && cd ~/cfdb
          curl --fail --silent --show-error --location --output cfdb.tar.gz "$CFDB_PACKAGE"
          echo "$CFDB_SHA256  cfdb.tar.gz" | sha256sum --check
          tar -xzf cfdb.tar.gz --strip-components=1
      - name: Test the rules
        run: ~/cfdb/bin/cfdb test --allow-untested
      - name: Fail on new violations
        env:
          BASE: ${{ github.base_ref }}
        run: ~/cfdb/bin/cfdb check --since "origin/$BASE...HEAD"
