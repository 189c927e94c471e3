// What `setup shell` puts into a shell's start-up file. No name begins with `_`: Claude Code leaves such functions out
// of the shells that it starts.
import { singleQuote } from '../../platform/pure/quote.ts';
import { HOST_NAMES } from '../detect.ts';

const GONE =
  'agency-hold: it is no longer installed, so the agent starts UNSUPERVISED; install it again, or delete its block in your shell start-up file\\n';
const COMPOUND =
  'agency-hold: your alias has several commands, so it may start the agent UNSUPERVISED; make it one command';

/**
 * For bash and zsh. An alias comes before a function, so one that would not reach ours is wrapped, unless it has
 * nothing to do with the host. `own` serves when agency-hold is not on PATH. A shell remembers where it found a
 * program, also after that is removed.
 */
export function bourneScript(own: string): string {
  return `function agency_hold_start {
  if [ -x "$(command -v agency-hold)" ]; then command agency-hold run -- "$@"
  elif [ -x ${singleQuote(own)} ]; then ${singleQuote(own)} run -- "$@"
  else printf '${GONE}' >&2; command "$@"
  fi
}
function agency_hold_wrap {
  local text
  eval "function $1 { agency_hold_start $1 \\"\\$@\\"; }"
  alias "$1" >/dev/null 2>&1 || return 0
  if [ -n "\${ZSH_VERSION-}" ]; then text=\${aliases[$1]}; else text=$(alias "$1"); eval "text=\${text#*=}"; fi
  case " $text " in
    " $1 "* | " noglob $1 "* | " nocorrect $1 "* | *agency[-_]hold*) return 0 ;;
    *[\\ /\\\\]"$1"[\\ -]* | */"$1"[@\\"\\']*) ;;
    *) command env sh -c 'command -v "$0"' "$1" >/dev/null || return 0 ;;
  esac
  case $text in
    *[\\;\\&\\|]*) alias "$1=echo '${COMPOUND}' >&2; $text" ;;
    *) alias "$1=agency_hold_start env \${text#command }" ;;
  esac
}
${HOST_NAMES.map((name) => `agency_hold_wrap ${name}`).join('; ')}
unset -f agency_hold_wrap
`;
}

/** In fish an alias is a function, whose description has its text. */
export function fishScript(own: string): string {
  const quoted = `'${own.replace(/['\\]/g, '\\$&')}'`;
  return `function agency_hold_start
  if command -q agency-hold; command agency-hold run -- $argv
  else if test -x ${quoted}; ${quoted} run -- $argv
  else; printf '${GONE}' >&2; command $argv
  end
end
function agency_hold_wrap -a host
  set -l line "agency_hold_start $host"
  if set -l text (functions --details --verbose $host | string replace -rf "^alias $host"'[= ](command )?' '')
    string match -qr 'agency[-_]hold' -- $text; and return
    string match -qr '(^|[ /])'$host'($|[ -])|/'$host'\\W' -- $text; or command -q $host; or return
    set line "agency_hold_start env $text"
    string match -qr '[;&|]' -- $text; and set line "echo '${COMPOUND}' >&2; $text"
  end
  eval "function $host; $line \\$argv; end"
end
${HOST_NAMES.map((name) => `agency_hold_wrap ${name}`).join('; ')}
functions --erase agency_hold_wrap
`;
}
