// tmux's names for its commands and keys, as of 3.3a.
import { UNKNOWN } from '../values.ts';
import { control } from './terminals.ts';

/** Each is `name` or `name|alias`. */
const COMMAND_NAMES = `
  attach-session|attach bind-key|bind break-pane|breakp capture-pane|capturep choose-buffer choose-client
  choose-tree clear-history|clearhist clear-prompt-history|clearphist clock-mode command-prompt
  confirm-before|confirm copy-mode customize-mode delete-buffer|deleteb detach-client|detach display-menu|menu
  display-message|display display-popup|popup display-panes|displayp find-window|findw has-session|has if-shell|if
  join-pane|joinp kill-pane|killp kill-server kill-session kill-window|killw last-pane|lastp last-window|last
  link-window|linkw list-buffers|lsb list-clients|lsc list-commands|lscm list-keys|lsk list-panes|lsp
  list-sessions|ls list-windows|lsw load-buffer|loadb lock-client|lockc lock-server|lock lock-session|locks
  move-pane|movep move-window|movew new-session|new new-window|neww next-layout|nextl next-window|next
  paste-buffer|pasteb pipe-pane|pipep previous-layout|prevl previous-window|prev refresh-client|refresh
  rename-session|rename rename-window|renamew resize-pane|resizep resize-window|resizew respawn-pane|respawnp
  respawn-window|respawnw rotate-window|rotatew run-shell|run save-buffer|saveb select-layout|selectl
  select-pane|selectp select-window|selectw send-keys|send send-prefix server-access set-buffer|setb
  set-environment|setenv set-hook set-option|set set-window-option|setw show-buffer|showb show-environment|showenv
  show-hooks show-messages|showmsgs show-options|show show-prompt-history|showphist show-window-options|showw
  source-file|source split-window|splitw start-server|start suspend-client|suspendc swap-pane|swapp
  swap-window|swapw switch-client|switchc unbind-key|unbind unlink-window|unlinkw wait-for|wait
  split-window|split-pane split-window|splitp show-messages|server-info show-messages|info
  choose-tree|choose-window choose-tree|choose-session`
  .trim()
  .split(/\s+/)
  .map((entry) => entry.split('|'));

/** tmux takes an alias, or any start of a name that fits no other. */
export function commandNamed(word: string): string | undefined {
  const exact = COMMAND_NAMES.find((names) => names.includes(word));
  const fitting = new Set(COMMAND_NAMES.flatMap(([name = '']) => (name.startsWith(word) ? [name] : [])));
  return exact?.[0] ?? (fitting.size === 1 ? [...fitting][0] : undefined);
}

/** Up does in a shell what Ctrl-P does. */
const SENDING = new Map(
  Object.entries({ up: control('P'), enter: '\r', kpenter: '\r', space: ' ', escape: control('[') }),
);
const EDITING =
  /^(f[1-9]|f1[0-2]|ic|insert|dc|delete|home|end|[np]page|page(down|up)|pg(dn|up)|b?tab|bspace|down|left|right|any|user\d+)$/;

/** What `send-keys` types for one word. Names are read in any case, and a word that is no name is typed as it is. */
export function keyNamed(word: string): string {
  if (/^0x[\da-f]{1,5}$/i.test(word)) return String.fromCodePoint(Number(word));
  const [, modifiers = '', key = ''] = /^(\^?(?:[cms]-)*)(.+)$/is.exec(word) ?? [];
  const name = key.toLowerCase();
  const plain = key.length === 1 ? key : (SENDING.get(name) ?? /^kp([\d/*+.-])$/.exec(name)?.[1]);
  if (plain === undefined) return EDITING.test(name) ? UNKNOWN : word;
  if (modifiers === '') return plain;
  return /^(\^|c-)$/i.test(modifiers) && /^[a-z[\\]$/.test(name) ? control(key) : UNKNOWN;
}
