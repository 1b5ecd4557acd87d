#!/usr/bin/env bash
# Lints, format-checks and type-checks the page and the test clients. With --write, it first fixes what it can.
set -euo pipefail
cd "$(dirname "$0")/.."

folders=(crates/cfdb-server/page crates/cfdb-cli/tests/clients)
# The last three are what the test clients import.
packages=(@biomejs/biome@2.6.11 typescript@7.1.2 @types/node@20.19.43
  playwright-core@1.66.1 @modelcontextprotocol/sdk@1.32.3 gpt-tokenizer@4.1.2)
libraries=(crates/cfdb-server/page/package{,-lock}.json)

tools=${XDG_CACHE_HOME:-$HOME/.cache}/cfdb-dev/lint-js/$(cat "${libraries[@]}" - <<<"${packages[*]}" | cksum | cut -d' ' -f1)
if [ ! -e "$tools/installed" ]; then
  mkdir -p "$tools/libraries"
  npm install --prefix "$tools" --ignore-scripts --no-audit --no-fund "${packages[@]}" >/dev/null
  cp "${libraries[@]}" "$tools/libraries"
  npm ci --prefix "$tools/libraries" --include=dev --ignore-scripts --no-audit --no-fund >/dev/null
  touch "$tools/installed"
fi
PATH=$tools/node_modules/.bin:$PATH

biome check --config-path ci/biome.json --error-on-warnings "$@" "${folders[@]}" crates/released-api/generate.mjs

# Imports are looked for above a file, so the checker works on a copy beside the packages.
copy=$(mktemp -d "$tools/libraries/copy.XXXXXX")
trap 'rm -rf "$copy"' EXIT
cp -R "${folders[@]}" "$copy"
cd "$copy"
strict=(--noEmit --allowJs --checkJs --strict --noUncheckedIndexedAccess --skipLibCheck --target es2024)
tsc "${strict[@]}" --module es2022 --moduleResolution bundler page/*.js page/*/*.js
tsc "${strict[@]}" --module nodenext --types node clients/*.mjs clients/*/*.mjs

# The scripts that measure TypeScript pin a compiler of their own.
measures=$tools/measures
mkdir -p "$measures"
cp "$OLDPWD"/crates/xtask/node/* "$measures"
cd "$measures"
npm install --ignore-scripts --no-package-lock --no-audit --no-fund --silent
npm run --silent lint
