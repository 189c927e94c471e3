#!/usr/bin/env bash
# Checks the action's inputs, and exits as `agency-hold check` would for the worst of them.
set -euo pipefail

case ${INPUT_ALLOW_OPAQUE:-false} in
true) opaque_exit=0 ;;
false) opaque_exit=3 ;;
*)
  echo '::error::agency-hold: allow-opaque must be true or false'
  exit 2
  ;;
esac

verdict=clear
check() {
  local code=0
  agency-hold check ${BASE:+"--base=$BASE"} "$@" </dev/null || code=$?
  case $code in
  0) ;;
  1) verdict=held ;;
  3) [[ $verdict == held ]] || verdict=opaque ;;
  *) exit 2 ;;
  esac
}

# Even with no command, this finds a broken holds file.
check -- "${INPUT_COMMAND-}"
while IFS=$' \t\r' read -r file; do
  if [[ -n $file ]]; then check "--file=$file"; fi
done <<<"${INPUT_FILES-}"

echo "verdict=$verdict" >>"$GITHUB_OUTPUT"
case $verdict in
held) exit 1 ;;
opaque) exit "$opaque_exit" ;;
esac
