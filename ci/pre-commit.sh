#!/usr/bin/env sh
# Fails on the findings that the last commit did not have. Before the first commit, all are new.
if git rev-parse --quiet --verify HEAD > /dev/null; then
  exec cfdb check --since HEAD "$@"
fi
exec cfdb check "$@"
