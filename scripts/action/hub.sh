#!/usr/bin/env bash
# Hides the hub's invitation from the log, and gives it to the job's later steps.
set -euo pipefail

[[ ${INPUT_HUB-} =~ [^[:space:]] ]] || exit 0
# One word and no %, so that it can add neither a variable nor a command of the runner.
pattern='^[[:space:]]*(https?://[^[:space:]#%]+#([A-Za-z0-9_-]+))[[:space:]]*$'
if [[ ! $INPUT_HUB =~ $pattern ]]; then
  echo '::error::agency-hold: the hub input is no invitation; give the whole URL from "agency-hold hub invite --machine NAME --reusable"'
  exit 2
fi
echo "::add-mask::${BASH_REMATCH[2]}"
echo "AGENCY_HOLD_HUB=${BASH_REMATCH[1]}" >>"$GITHUB_ENV"
