// What the readers of the hosts' deny rules share. They read the hosts' files and change none.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import type { HoldSpec } from '../../model/hold.ts';
import { decodeText } from '../../platform/decode.ts';
import { errorCode } from '../../platform/failure.ts';
import { readAtMost } from '../../platform/files.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Fields } from '../common/tool-calls.ts';
import { parseSettings } from '../settings.ts';

const MAX_FILE_BYTES = 4 << 20;

/** A rule as the name of a hold, or else why it is none. Without `rule`, the whole file could not be read. */
export type DenyRule = { file: string } & ({ hold: HoldSpec } | { rule?: string; problem: string });

/** A rule in a syntax that `hold` reads, or a bare tool's name. */
export function named(file: string, rule: string, except: HoldSpec['except'] = []): DenyRule {
  const hold: HoldSpec = { kind: /^[\w*-]+$/.test(rule) ? 'tool' : 'command', value: rule };
  return { file, hold: except.length > 0 ? { ...hold, except } : hold };
}

/** The rules that `read` finds in a file, if it is there. A parser's own message may quote a secret, so none is kept. */
export function inText(file: string, read: (text: string) => DenyRule[]): DenyRule[] {
  let bytes: Buffer | undefined;
  try {
    const facts = statSync(file);
    if (facts.isCharacterDevice()) return [];
    if (!facts.isFile()) return [{ file, problem: 'it is not a regular file' }];
    bytes = readAtMost(file, MAX_FILE_BYTES);
  } catch (error) {
    const code = errorCode(error);
    return code === 'ENOENT' || code === 'ENOTDIR' ? [] : [{ file, problem: `it cannot be read (${code})` }];
  }
  if (!bytes) return [{ file, problem: 'it is over 4 MB' }];
  const text = decodeText(bytes);
  return text.trim() === '' ? [] : read(text);
}

export function inJson(file: string, read: (settings: Fields) => DenyRule[]): DenyRule[] {
  return inText(file, (text) => {
    const settings = parseSettings(text);
    return settings ? read(settings) : [{ file, problem: 'it is not a valid JSON object; mend it' }];
  });
}

export function inToml(file: string, read: (settings: Fields) => DenyRule[]): DenyRule[] {
  return inText(file, (text) => {
    const settings = orElse<Fields | undefined>(undefined, () => parseToml(text));
    return settings ? read(settings) : [{ file, problem: 'it is not valid TOML; mend it' }];
  });
}

/** The rules of a setting that should be a list of texts. */
export function inList(file: string, key: string, list: unknown, read: (rule: string) => DenyRule): DenyRule[] {
  return [list ?? []]
    .flat()
    .map((rule) =>
      typeof rule === 'string' ? read(rule.trim()) : { file, problem: `${key} has an entry that is not text` },
    );
}

export function filesIn(folder: string, ending: string): string[] {
  const names = orElse([], () => readdirSync(folder)).filter((name) => name.endsWith(ending));
  return names.sort().map((name) => join(folder, name));
}
