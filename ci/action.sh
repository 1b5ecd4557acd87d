#!/usr/bin/env bash
# The last step of action.yml. It writes every report, and then fails if the rules' tests or the check did.
set -uo pipefail
out=$(mktemp -d "${RUNNER_TEMP:-/tmp}/cfdb-XXXXXX")
rules=()
while IFS= read -r rule; do
  [ -z "$rule" ] || rules+=("$rule")
done <<< "${RULES:-}"

since=${SINCE:-}
if [ -z "$since" ] && [ -n "${GITHUB_BASE_REF:-}" ]; then
  # The event's own base commit may be older than the one that its merge was made with.
  if [[ ${GITHUB_REF:-} == refs/pull/*/merge && $(git rev-parse HEAD) == "${GITHUB_SHA:-}" ]]; then
    since=HEAD^1
  else
    since="origin/$GITHUB_BASE_REF...HEAD"
  fi
fi

"$CFDB" test --allow-untested -- "${rules[@]}"
tested=$?
"$CFDB" check ${since:+"--since=$since"} --format github -- "${rules[@]}"
checked=$?
echo "exit-code=$checked" >> "$GITHUB_OUTPUT"

"$CFDB" check ${since:+"--since=$since"} --format markdown --limit 200 -- "${rules[@]}" >> "$GITHUB_STEP_SUMMARY"
if [ -n "$since" ] && [ "${REVIEW:-true}" = true ] &&
  "$CFDB" run review --since="$since" --format markdown > "$out/review.md"; then
  { echo; cat "$out/review.md"; } >> "$GITHUB_STEP_SUMMARY"
  echo "review=$out/review.md" >> "$GITHUB_OUTPUT"
fi

# The log of a check that could not run lacks findings, and would close their alerts.
"$CFDB" check --format sarif -- "${rules[@]}" > "$out/cfdb.sarif"
case $? in 0 | 1 | 3) echo "sarif=$out/cfdb.sarif" >> "$GITHUB_OUTPUT" ;; esac

exit $((checked ? checked : tested))
