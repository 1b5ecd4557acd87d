#!/usr/bin/env bash
# Installs each package of `cargo xtask dist` from its file, offline, and runs the gate outside the checkout
# with only git on PATH. The folder must hold one package of each kind.
# Usage: ci/test-packages.sh DIR
set -euo pipefail
ci=$(cd "$(dirname "$0")" && pwd)
dist=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir tools
ln -s "$(command -v git)" tools/git

# Usage: expect EXIT_CODE TEXT ARGUMENT...
expect() {
  local code=0 printed
  printed=$(env -i PATH="$scratch/tools" HOME="$PWD.home" "$cfdb" "${@:3}" 2>&1) || code=$?
  if [ "$code" != "$1" ] || [[ $printed != *"$2"* ]]; then
    printf '%s\n' "$printed" "error: $cfdb ${*:3} should exit with $1 and say \"$2\"; it exited with $code" >&2
    exit 1
  fi
}

# Usage: gate NAME BINARY
gate() (
  cfdb=$2
  mkdir "$1-project"
  cd "$1-project"
  # cfdb looks for its helper beside itself.
  test -x "$(dirname "$(realpath "$cfdb")")/cfdb-embed"
  git init --quiet
  printf '[project]\nname = "shop"\n' > pyproject.toml
  printf 'def pay():\n    return 1\n' > shop.py
  printf '{ "name": "web" }\n' > package.json
  printf 'export const total: number = 1;\n' > cart.ts
  expect 0 no-any init
  expect 0 sys.exit init --ban sys.exit
  expect 0 passed check
  printf 'from sys import exit as stop\ndef refuse():\n    stop(1)\n' >> shop.py
  printf 'export const note: any = 1;\n' >> cart.ts
  expect 1 shop.py:5:5 check
  expect 1 cart.ts:2 check

  printf '[package]\nname = "native"\n' > Cargo.toml
  mkdir src
  printf 'pub fn add() {}\n' > src/lib.rs
  rm .cfdb/config.toml
  expect 1 "cargo is not on PATH" check
  echo "$1: installed, and ran the gate"
)

archive=$(echo "$dist"/cfdb-*.tar.gz)
if "$ci/install.sh" "$archive" refused 0000 2> /dev/null; then
  echo "error: an archive with another hash was installed" >&2
  exit 1
fi
"$ci/install.sh" "file://$archive" archive "$(sha256sum < "$archive" | cut -d' ' -f1)"
gate archive "$scratch/archive/bin/cfdb"

python3 -m venv venv
venv/bin/pip install --quiet --no-index --disable-pip-version-check "$dist"/cfdb-*.whl
gate wheel "$scratch/venv/bin/cfdb"

mkdir node
npm install --prefix node --cache npm-cache --offline --ignore-scripts --no-audit --no-fund --loglevel=error "$dist"/cfdb-*.tgz > /dev/null
gate npm "$scratch/node/node_modules/.bin/cfdb"
