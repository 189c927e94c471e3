// A hold in words that mean the same in every clone.
import { relative } from 'node:path';
import type { Hold } from '../../model/state.ts';
import { escapeRegExp } from '../../platform/pure/text.ts';
import type { FileHold } from './format.ts';

/** After one of these and its operand, a relative path starts somewhere else. */
const MOVES_AWAY = /(?:\b(?:cd|pushd|chdir|directory|prefix|cwd|ssh|docker|podman|kubectl)|\s-C)[\s=]+['"]?[^\s'"]/;

function withRelativeRoot(text: string, root: string, cwd: string): string {
  const way = relative(cwd, root) || '.';
  if (root === '/' || !/^[./]+$/.test(way)) return text;
  const wholePath = new RegExp(`(?<=^|[\\s'"=<>(])${escapeRegExp(root)}(?=$|[/\\s'";&|)])`, 'g');
  return text.replace(wholePath, (path, at: number) => (MOVES_AWAY.test(text.slice(0, at)) ? path : way));
}

export function portableForm({ placed, by }: Hold): Pick<FileHold, 'kind' | 'value' | 'cwd'> {
  const { kind, value, cwd, root } = placed;
  if (kind === 'host' || kind === 'tool') return { kind, value };
  if (kind === 'read') throw new Error('the holds file cannot have a held read');
  const folder = relative(root, cwd) || undefined;
  if (by.kind === 'file') return { kind, value, cwd: folder };
  if (kind === 'command') return { kind, value: withRelativeRoot(value, root, cwd), cwd: folder };
  if (value !== root && !value.startsWith(`${root}/`)) return { kind, value, cwd: folder };
  return { kind, value: value.slice(root.length + 1) || '.' };
}
