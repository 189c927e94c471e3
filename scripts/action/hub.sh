#!/usr/bin/env bash
# Hides the hub's invitation from the log, and gives it to the job's later steps.
set -euo pipefail

if [[ ! ${INPUT_HUB-} =~ [^[:space:]] ]]; then
  # A secret that is withheld looks the same as an input that was never given.
  if [[ -n ${HEAD_REPOSITORY-} && $HEAD_REPOSITORY != "${GITHUB_REPOSITORY-}" && -z ${AGENCY_HOLD_HUB-} ]]; then
    echo "::warning::agency-hold: this request comes from a fork, and the hub input is empty. If your team has a hub, this job lacks its holds; only the holds file binds it"
  fi
  exit 0
fi
# One word and no %, so that it can add neither a variable nor a command of the runner.
pattern='^[[:space:]]*(https?://[^[:space:]#%]+#([A-Za-z0-9_-]+))[[:space:]]*$'
if [[ ! $INPUT_HUB =~ $pattern ]]; then
  echo '::error::agency-hold: the hub input is no invitation; give the whole URL from "agency-hold hub invite --machine NAME --reusable"'
  exit 2
fi
echo "::add-mask::${BASH_REMATCH[2]}"
echo "AGENCY_HOLD_HUB=${BASH_REMATCH[1]}" >>"$GITHUB_ENV"
