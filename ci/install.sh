#!/usr/bin/env bash
# Unpacks an archive of `cargo xtask dist` into a folder, so that DIR/bin/cfdb runs.
# Usage: ci/install.sh PATH_OR_URL DIR [SHA256]
set -euo pipefail
archive=$1 folder=$2 hash=${3:-}
mkdir -p "$folder"
if [[ $archive == *://* ]]; then
  curl --fail --silent --show-error --location --output "$folder/cfdb.tar.gz" "$archive"
  archive=$folder/cfdb.tar.gz
fi
if [ -n "$hash" ]; then
  found=$(sha256sum < "$archive" | cut -d' ' -f1)
  [ "$found" = "$hash" ] || { echo "error: $1 has the SHA-256 $found, not $hash" >&2; exit 1; }
fi
tar -xzf "$archive" -C "$folder" --strip-components=1
