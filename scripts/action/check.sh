#!/usr/bin/env bash
# Checks the action's inputs and the request's changes, and exits as `agency-hold check` would for the worst of them.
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

# In a container job the checkout belongs to another user.
git() { command git -c safe.directory='*' "$@" 2>/dev/null; }

# Fetches more of a shallow clone's history until `check` can tell the merge base. If that fails, `check` names the fix.
deepen() {
  local more code
  for more in --deepen=20 --deepen=500 --unshallow; do
    [[ $(git rev-parse --is-shallow-repository) == true ]] || return 0
    code=0
    agency-hold check "--diff=$TARGET" </dev/null >/dev/null 2>&1 || code=$?
    ((code == 2)) || return 0
    git fetch --quiet --no-tags --no-recurse-submodules "$more" origin "$(git rev-parse HEAD)" "$TARGET" || return 0
  done
}

# Even with no command, this finds a broken holds file.
check -- "${INPUT_COMMAND-}"
while IFS=$' \t\r' read -r file; do
  if [[ -n $file ]]; then check "--file=$file"; fi
done <<<"${INPUT_FILES-}"
if [[ -n ${TARGET-} ]]; then
  deepen
  if [[ -n ${GITHUB_BASE_REF-} ]] && git merge-base --is-ancestor HEAD "$TARGET"; then
    echo "::warning::agency-hold: the checkout has no commit that the target lacks, so no change was checked; check out the request"
  fi
  check "--diff=$TARGET"
fi

echo "verdict=$verdict" >>"$GITHUB_OUTPUT"
case $verdict in
held) exit 1 ;;
opaque) exit "$opaque_exit" ;;
esac
