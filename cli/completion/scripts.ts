// Each script asks the program itself, so it never goes out of date. The reply is `word<TAB>description` lines, or one
// line, `:file` or `:command`, that leaves the work to the shell.
export const SCRIPTS: Record<string, string> = {
  bash: `_agency_hold() {
  local current=\${COMP_WORDS[COMP_CWORD]} word rest
  [[ $current == = ]] && current=
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    case $word in
      :file) compopt -o default ;;
      :command) while read -r word; do COMPREPLY+=("$word"); done < <(compgen -c -- "$current") ;;
      *) COMPREPLY+=("$word") ;;
    esac
  done < <(agency-hold __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" "$current" 2>/dev/null)
}
complete -F _agency_hold agency-hold
`,
  zsh: `#compdef agency-hold
_agency_hold() {
  local -a lines
  lines=(\${(f)"$(agency-hold __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  case $lines[1] in
    :file) compset -P '--*='; _files ;;
    :command) _command_names -e ;;
    *) lines=("\${(@)lines/$'\\t'/:}"); _describe agency-hold lines ;;
  esac
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
  _agency_hold "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _agency_hold agency-hold
fi
`,
  fish: `function __agency_hold_complete
    set -l current (commandline -ct)
    set -l words (commandline -opc)
    set -e words[1]
    set -l lines (agency-hold __complete -- $words "$current" 2>/dev/null)
    switch "$lines[1]"
        case :file
            __fish_complete_path "$current"
        case :command
            complete -C "$current"
        case '*'
            string join \\n -- $lines
    end
end
complete -c agency-hold -f -a '(__agency_hold_complete)'
`,
};
