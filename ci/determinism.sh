#!/usr/bin/env bash
# Extracts each workspace twice, from two folders and with different thread counts, and fails unless
# the dumps are the same bytes. No hash is pinned: the check is that two runs agree.
# Usage: ci/determinism.sh CFDB WORKSPACE...
set -euo pipefail
cfdb=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for workspace in "$@"; do
  rm -rf "${scratch:?}"/*
  mkdir "$scratch/elsewhere"
  tar -C "$workspace" --exclude=./target --exclude=./.git --exclude=./.cfdb/db -cf - . | tar -C "$scratch/elsewhere" -xf -
  threads=1
  for folder in "$workspace" "$scratch/elsewhere"; do
    run=(--db "$scratch/db-$threads" --keyspace ks)
    CFDB_CACHE_DIR=$scratch/cache-$threads RAYON_NUM_THREADS=$threads "$cfdb" extract --workspace "$folder" "${run[@]}" >/dev/null
    "$cfdb" dump "${run[@]}" >"$scratch/$threads.jsonl"
    threads=4
  done
  test -s "$scratch/1.jsonl"
  cmp "$scratch/1.jsonl" "$scratch/4.jsonl"
  echo "$workspace: two runs gave the same $(wc -l <"$scratch/1.jsonl") facts"
done
