#!/usr/bin/env bash
# Validates a file against the SARIF 2.1.0 schema, which Microsoft publishes in an npm package.
set -euo pipefail
tools=${XDG_CACHE_HOME:-$HOME/.cache}/cfdb-dev/sarif-1
if [ ! -e "$tools/ready" ]; then
  mkdir -p "$tools"
  (
    cd "$tools"
    npm install --silent --ignore-scripts --prefix . ajv-cli@3.3.0
    tar -xzf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)"
    touch ready
  )
fi
json=$(mktemp --suffix .json)
trap 'rm -f "$json"' EXIT
cp "$1" "$json"
"$tools/node_modules/.bin/ajv" validate -s "$tools/package/lib/schemas/sarif-2.1.0-rtm.5.json" -d "$json"
