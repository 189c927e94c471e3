#!/usr/bin/env bash
# Finds the commit whose holds bind this job too, and the one that its changes are compared with. Fetches what the checkout
# lacks of them, and tells later steps.
set -euo pipefail

# In a container job the checkout belongs to another user. Git's messages quote the ref, so they are not shown.
git() { command git -c safe.directory='*' "$@" 2>/dev/null; }
commit_of() { git rev-parse --quiet --verify --end-of-options "$1^{commit}"; }
fail() {
  echo "::error::agency-hold: $1"
  exit 2
}

fetch() {
  local depth=()
  # A name with a colon would be a refspec, and move a local branch.
  git check-ref-format --allow-onelevel "$1" || return
  if [[ $(git rev-parse --is-shallow-repository) == true ]]; then depth=(--depth=1); fi
  git fetch --quiet --no-tags ${depth[@]+"${depth[@]}"} --end-of-options origin "${1#+}" && commit_of FETCH_HEAD
}

git rev-parse --git-dir >/dev/null ||
  fail 'there is no repository here, so its holds cannot be read; put actions/checkout before this action'

diff=${INPUT_DIFF:-true}
[[ $diff == true || $diff == false ]] || fail 'diff must be true or false'

base='' target=''
if [[ -n ${INPUT_BASE-} ]]; then
  base=$(commit_of "$INPUT_BASE" || fetch "${INPUT_BASE#origin/}") ||
    fail 'the base input names no commit here or on origin; check its spelling'
fi
if [[ -n ${GITHUB_BASE_REF-}${EVENT_BASE-} && (-z $base || $diff == true) ]]; then
  # The branch's tip comes first: it has the holds that were added since the event.
  target=$(fetch "refs/heads/${GITHUB_BASE_REF-}" || commit_of "refs/remotes/origin/${GITHUB_BASE_REF-}" ||
    commit_of "${EVENT_BASE-}" || fetch "${EVENT_BASE-}") ||
    fail 'cannot fetch the target branch; give actions/checkout fetch-depth: 0, or let it keep its credentials'
fi
base=${base:-$target}
[[ -n $base ]] || exit 0
echo "base=$base" >>"$GITHUB_OUTPUT"
echo "AGENCY_HOLD_BASE=$base" >>"$GITHUB_ENV"
[[ $diff == false ]] || echo "target=${target:-$base}" >>"$GITHUB_OUTPUT"
