name: agency-hold
description: Honors the repository's holds in a job. Checks a pull request's changes, commands and scripts, and provides a shell that checks each step.

inputs:
  command:
    description: Shell text to check. It is never run.
    default: ""
  files:
    description: Shell scripts to check, one path a line. They are never run.
    default: ""
  base:
    description: A git ref whose holds bind too. The default is the target of the pull request or merge queue.
    default: ""
  diff:
    description: Whether the check fails if a held path is changed since the request's target, or else since the base (true or false).
    default: "true"
  allow-opaque:
    description: Whether the check passes when it cannot be told what the text runs, or what changes in a submodule (true or false).
    default: "false"
  hub:
    description: A reusable invitation to your team's hub, from a secret. The team's holds and locks then bind this job.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: "."

outputs:
  verdict:
    description: The worst verdict of what was checked (clear, opaque or held).
    value: ${{ steps.check.outputs.verdict }}
  base:
    description: The commit whose holds were added, if any.
    value: ${{ steps.base.outputs.base }}

# Inputs reach the scripts only as variables, so none is ever read as code.
runs:
  using: composite
  steps:
    - name: Take the hub's invitation
      shell: bash
      env:
        INPUT_HUB: ${{ inputs.hub }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/hub.sh"
    - name: Install agency-hold
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install.sh"
    - name: Find the base
      id: base
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_DIFF: ${{ inputs.diff }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/base.sh"
    - name: Check
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_ALLOW_OPAQUE: ${{ inputs.allow-opaque }}
        BASE: ${{ steps.base.outputs.base }}
        TARGET: ${{ steps.base.outputs.target }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/check.sh"
