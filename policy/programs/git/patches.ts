// The files that `git apply` and `git am` change.
import { join, relative } from 'node:path';
import type { Word } from '../../../parser/types.ts';
import type { PlainEffect } from '../../grammar/action.ts';
import { isOn, optionValue } from '../../grammar/options.ts';
import { readText } from '../../grammar/targets.ts';
import { known, textOf } from '../../grammar/words.ts';
import type { GitCommand } from './command.ts';

const NOTHING = '/dev/null';
const HEADERS =
  /^diff --git (.*)\n((?:(?:old|new|deleted|similarity|dissimilarity|rename|copy|index) .*\n)*)(?:--- .*\n\+\+\+ .*)?|^--- ([^\t\n]*).*\n\+\+\+ ([^\t\n]*)/gm;

/** git writes an unusual name in quotes, with its bytes in octal. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : ({ t: '\t', n: '\n' }[code] ?? code),
    );
  return Buffer.from(bytes, 'latin1').toString();
}

/** Each file's name before and after, as far below the patch's own folder as `strip` leaves it. */
function namesIn(patch: string, strip: number): { from?: string; to?: string; isGits: boolean }[] {
  const stripped = (name: string, count = strip): string | undefined => {
    const parts = unquoted(name).split('/');
    return name === NOTHING ? undefined : parts.slice(Math.min(count, parts.length - 1)).join('/');
  };
  return [...patch.replaceAll('\r\n', '\n').matchAll(HEADERS)].map(([, pair, facts = '', from = '', to = '']) => {
    if (pair === undefined) return { from: stripped(from), to: stripped(to), isGits: false };
    const [, how, source, target] = /^(rename|copy) from (.*)\n\1 to (.*)/m.exec(facts) ?? [];
    if (source && target) {
      const [from, to] = [source, target].map((name) => stripped(name, Math.max(0, strip - 1)));
      return { from: how === 'copy' ? undefined : from, to, isGits: true };
    }
    // Without a rename the two names are the same, so the second half is one of them.
    const name = stripped(pair.slice(Math.ceil(pair.length / 2)));
    return {
      from: /^new file/m.test(facts) ? undefined : name,
      to: /^deleted/m.test(facts) ? undefined : name,
      isGits: true,
    };
  });
}

function patchText({ view, call: { stdin } }: GitCommand, word: Word): string | undefined {
  if (textOf(word) !== '-') return view.session.edited ? undefined : readText(view, word);
  if (stdin.from === 'text') return textOf(stdin.text);
  return stdin.from === 'file' ? (textOf(stdin.path) === NOTHING ? '' : readText(view, stdin.path)) : undefined;
}

/** Undefined when a patch cannot be read first. */
export function patchEffects(command: GitCommand, top: string): PlainEffect[] | undefined {
  const { verb, view } = command;
  const onlyLooks = isOn(command, '--check', '--stat', '--numstat', '--summary') && !isOn(command, '--apply');
  if (onlyLooks || isOn(command, '--cached', '--quit', '--show-current-patch', '--continue', '--resolved', '--skip'))
    return [];
  const texts = (command.operands.length > 0 ? command.operands : [known('-')]).map((word) => patchText(command, word));
  const [strip, folder] = [optionValue(command, '-p') ?? known('1'), optionValue(command, '--directory') ?? known('')];
  if (texts.includes(undefined) || !strip.known || !folder.known) return undefined;
  const here = verb === 'am' ? '' : relative(top, view.cwd ?? top);
  return namesIn(texts.join('\n'), Number(strip.text)).flatMap(({ from, to, isGits }) => {
    const [before, after] = isOn(command, '--reverse') ? [to, from] : [from, to];
    const at = (kind: PlainEffect['kind'], name: string | undefined): PlainEffect[] =>
      name === undefined ? [] : [{ kind, path: join(top, isGits ? '' : here, folder.text, name), deep: false }];
    const isGone = verb === 'apply' && (after === undefined || (isGits && after !== before));
    return [...at(isGone ? 'delete' : 'write', before), ...at('write', after)];
  });
}
