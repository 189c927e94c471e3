// The exceptions that would have let a refused attempt through, for a person to choose from.
import { basename, relative } from 'node:path';
import type { HoldException, HoldSpec } from '../../model/hold.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { quoteArgv } from '../../platform/pure/quote.ts';
import { isShellName, readShellArgv } from '../../platform/pure/shell-argv.ts';
import { EVERY_HOST, showHost } from '../effects/hosts.ts';
import type { StoredHold } from '../holds/stored-hold.ts';
import type { Layer, Match, Subject } from '../types.ts';

const DEPENDENCIES = /^.*?\/(?:node_modules|\.?venv|vendor)(?=\/)/s;
/** One command, with no redirect, substitution or second command. */
const PLAIN = /^[^<>|&;$`\n]{1,200}$/;

const operandsIn = (text: string): number => text.split(/\s+/).filter((word) => !word.startsWith('-')).length;

function ofPlace(subject: Subject, { paths, hosts }: StoredHold, cwd: string): HoldException[] {
  if (subject.layer === 'file') {
    const path = DEPENDENCIES.exec(subject.path)?.[0] ?? subject.path;
    const isPart = paths.some((held) => held.path !== path && isWithin(path, held.path));
    return isPart ? [{ kind: 'path', value: isWithin(path, cwd) ? relative(cwd, path) || '.' : path }] : [];
  }
  if (!hosts.some(({ host }) => host === EVERY_HOST)) return [];
  if (subject.layer === 'connect') return [{ kind: 'host', value: showHost({ ...subject, host: subject.address }) }];
  if (subject.layer !== 'message') return [];
  const { message, endpoint } = subject;
  const named = (message.kind === 'naming' ? message.host : undefined) ?? endpoint?.serverName ?? endpoint?.address;
  return named ? [{ kind: 'host', value: named }] : [];
}

/** `above` are the execs that the caller runs below, outermost first. A whole shell is never offered. */
export function offersFor(
  subject: Subject,
  { recognised }: Match,
  hold: HoldSpec & { cwd: string; compiled: StoredHold },
  above: Layer<'exec'>[],
): HoldException[] {
  const execs = [...above, ...(subject.layer === 'exec' ? [subject] : [])];
  const outer = execs.find(({ file, argv }) => !isShellName(basename(file)) && !readShellArgv(argv));
  const typed = subject.layer === 'text' ? [subject.text.trim(), recognised] : [];
  const command = [...(outer ? [quoteArgv(outer.argv)] : []), ...typed].find((text) => PLAIN.test(text));
  // The held command itself is a part of the hold only if it names more than the hold does.
  const isWhole = hold.kind === 'command' && command === recognised && operandsIn(command) <= operandsIn(hold.value);
  const commands = command === undefined || isWhole ? [] : [{ kind: 'command' as const, value: command }];
  return [...ofPlace(subject, hold.compiled, hold.cwd), ...commands];
}
