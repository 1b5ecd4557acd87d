#!/usr/bin/env bash
# Checks the ready workflows, the release workflow, and the action as a workflow uses it, with actionlint from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=${XDG_CACHE_HOME:-$HOME/.cache}/cfdb-dev/conda/actionlint
if ! command -v actionlint > /dev/null; then
  [ -x "$tools/bin/actionlint" ] || micromamba create --yes --quiet --channel=conda-forge --prefix "$tools" actionlint=1.7
  PATH=$PATH:$tools/bin
fi
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
mkdir -p "$copy/.git" "$copy/.github/workflows" "$copy/ci"
cp ci/github.yml ci/gitea.yml ci/release.yml "$copy/.github/workflows"
cp ci/action.yml "$copy/ci"
# The example in the manual, with the action taken from this checkout.
awk '/^```/ { is_inside = 0 } is_inside; /^```yaml title=".github/ { is_inside = 1 }' docs/ci.md |
  sed 's|OWNER/cfdb/ci@.*|./ci|' > "$copy/.github/workflows/action.yml"
(cd "$copy" && actionlint)
