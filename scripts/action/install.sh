#!/usr/bin/env bash
# Puts agency-hold on the PATH of the job's later steps, building it first if the action is a source checkout.
set -euo pipefail

if ! node=$(command -v node); then
  echo '::error::agency-hold: Node is not installed; put actions/setup-node before this action'
  exit 2
fi
package=$(cd "$GITHUB_ACTION_PATH" && pwd)
if [[ -f $package/scripts/build.ts ]]; then (cd "$package" && npm run --silent build); fi

# The wrappers keep this Node whatever a later step installs, and send `shell` to the launcher, which can exec.
bin=$RUNNER_TEMP/agency-hold-bin
mkdir -p "$bin"
launcher=$(printf 'AGENCY_HOLD_NODE=%q exec %q "$@"' "$node" "$package/dist/agency-hold-shell")
cat >"$bin/agency-hold-shell" <<WRAPPER
#!/bin/bash -p
$launcher
WRAPPER
cat >"$bin/agency-hold" <<WRAPPER
#!/bin/bash -p
if [[ \${1-} == shell ]]; then shift; $launcher; fi
exec $(printf '%q %q' "$node" "$package/dist/agency-hold.cjs") "\$@"
WRAPPER
chmod +x "$bin/agency-hold" "$bin/agency-hold-shell"
echo "$bin" >>"$GITHUB_PATH"

# On a runner that is kept, one branch's holds would otherwise bind the next job too.
if [[ -z ${AGENCY_HOLD_HOME-} ]]; then
  echo "AGENCY_HOLD_HOME=$(mktemp -d "$RUNNER_TEMP/agency-hold-state.XXXXXX")" >>"$GITHUB_ENV"
fi
