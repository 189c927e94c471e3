// A hold in words that mean the same in every clone.

import { relative } from 'node:path';
import type { HoldSpec } from '../../model/hold.ts';
import { specOf, termsOf } from '../../model/hold-terms.ts';
import type { Hold } from '../../model/state.ts';
import { escapeRegExp } from '../../platform/pure/text.ts';
import { dependsOnFolder, type Substance } from './format.ts';

/** After one of these and its operand, a relative path starts somewhere else. */
const MOVES_AWAY = /(?:\b(?:cd|pushd|chdir|directory|prefix|cwd|ssh|docker|podman|kubectl)|\s-C)[\s=]+['"]?[^\s'"]/;

function withRelativeRoot(text: string, root: string, cwd: string): string {
  const way = relative(cwd, root) || '.';
  if (root === '/' || !/^[./]+$/.test(way)) return text;
  const wholePath = new RegExp(`(?<=^|[\\s'"=<>(])${escapeRegExp(root)}(?=$|[/\\s'";&|)])`, 'g');
  return text.replace(wholePath, (path, at: number) => (MOVES_AWAY.test(text.slice(0, at)) ? path : way));
}

function isFullPathIn({ kind, value }: HoldSpec, root: string): boolean {
  return (kind === 'path' || kind === 'read') && (value === root || value.startsWith(`${root}/`));
}

function portableValue(name: HoldSpec, root: string, cwd: string): string {
  if (name.kind === 'command') return withRelativeRoot(name.value, root, cwd);
  return isFullPathIn(name, root) ? (relative(cwd, root) || '.') + name.value.slice(root.length) : name.value;
}

export function portableForm({ placed, by }: Hold): Substance {
  const { value, cwd, root } = placed;
  const given = { ...specOf(placed), cwd: (dependsOnFolder(placed) && relative(root, cwd)) || undefined };
  if (by.kind === 'file') return given;
  // A full path is written from the root, unless an exception needs the folder in which the hold was given.
  if (isFullPathIn(placed, root) && !given.except)
    return { ...given, value: value.slice(root.length + 1) || '.', cwd: undefined };
  const except = given.except?.map((each) => ({ kind: each.kind, value: portableValue(each, root, cwd) }));
  return { ...given, value: portableValue(placed, root, cwd), ...termsOf({ except }) };
}
