// What the readers of the hosts' deny rules share. They read the hosts' files and change none.
import { statSync } from 'node:fs';
import { parse as parseToml } from 'smol-toml';
import type { HoldSpec } from '../../model/hold.ts';
import { decodeText } from '../../platform/decode.ts';
import { errorCode } from '../../platform/failure.ts';
import { readAtMost } from '../../platform/files.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { JsonObject } from '../common/tool-calls.ts';
import { parseSettings } from '../settings.ts';

const MAX_FILE_BYTES = 4 << 20;

/** A rule as the name of a hold, or else why it is none. Without `rule`, the whole file could not be read. */
export type DenyRule = { file: string } & ({ hold: HoldSpec } | { rule?: string; problem: string });

/** A rule in a syntax that `hold` reads, or a bare tool's name. */
export function named(file: string, rule: string, except: HoldSpec['except'] = []): DenyRule {
  const hold: HoldSpec = { kind: /^[\w*-]+$/.test(rule) ? 'tool' : 'command', value: rule };
  return { file, hold: except.length > 0 ? { ...hold, except } : hold };
}

/** What a file holds. That is nothing when it is absent, or when `unread` says why it could not be read. */
export interface RuleFile<Content = JsonObject> {
  file: string;
  content: Content;
  unread: DenyRule[];
}

export function textFile(file: string): RuleFile<string> {
  const unreadable = (problem: string): RuleFile<string> => ({ file, content: '', unread: [{ file, problem }] });
  const absent = { file, content: '', unread: [] };
  try {
    const facts = statSync(file);
    if (!facts.isFile()) return facts.isCharacterDevice() ? absent : unreadable('it is not a regular file');
    const bytes = readAtMost(file, MAX_FILE_BYTES);
    return bytes ? { file, content: decodeText(bytes), unread: [] } : unreadable('it is over 4 MB');
  } catch (error) {
    const code = errorCode(error);
    return code === 'ENOENT' || code === 'ENOTDIR' ? absent : unreadable(`it cannot be read (${code})`);
  }
}

/** A parser's own message may quote a secret, so none is kept. */
function parsedFile(file: string, format: string, parse: (text: string) => JsonObject | undefined): RuleFile {
  const { content: text, unread } = textFile(file);
  const content = text.trim() === '' ? {} : parse(text);
  return {
    file,
    content: content ?? {},
    unread: content ? unread : [{ file, problem: `it is not ${format}; mend it` }],
  };
}

export const jsonFile = (file: string): RuleFile => parsedFile(file, 'a valid JSON object', parseSettings);

export const tomlFile = (file: string): RuleFile =>
  parsedFile(file, 'valid TOML', (text) => orElse(undefined, () => parseToml(text)));

/** The rules of a setting that should be a list of texts. */
export function inList(file: string, key: string, list: unknown, read: (rule: string) => DenyRule): DenyRule[] {
  return [list ?? []]
    .flat()
    .map((rule) =>
      typeof rule === 'string' ? read(rule.trim()) : { file, problem: `${key} has an entry that is not text` },
    );
}
