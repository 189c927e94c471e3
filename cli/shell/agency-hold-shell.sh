#!/bin/bash -p
# Has agency-hold check the step, then becomes the shell: same process, descriptors, signals and argument bytes.
# With -p, BASH_ENV and exported functions are left for that shell. Dash would drop variables such as A-B.
agency_hold_file=$0
while [[ -L $agency_hold_file ]]; do
  agency_hold_link=$(command -p readlink -- "$agency_hold_file") || exit 2
  [[ $agency_hold_link == /* || $agency_hold_file != */* ]] || agency_hold_link=${agency_hold_file%/*}/$agency_hold_link
  agency_hold_file=$agency_hold_link
done
[[ $agency_hold_file == */* ]] || agency_hold_file=./$agency_hold_file
agency_hold_file=${agency_hold_file%/*}/agency-hold.cjs

case ${1-} in
-h | --help) (($# == 1)) && exec "${AGENCY_HOLD_NODE:-node}" "$agency_hold_file" shell --help ;;
esac
agency_hold_plan=$("${AGENCY_HOLD_NODE:-node}" "$agency_hold_file" shell --for-launcher "$@" 3>&1 1>&2) || exit
eval "${agency_hold_plan:-exit 2}"
