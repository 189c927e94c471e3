// A push is where it goes and which refs it changes there: one action for each kind of change.
import type { Word } from '../../../parser/types.ts';
import type { Action, Target } from '../../grammar/action.ts';
import { isOn, type Options, optionValue } from '../../grammar/options.ts';
import { EVERY, named, nameTarget, unknownFact, unknownWord } from '../../grammar/targets.ts';
import { known, textOf, unknown } from '../../grammar/words.ts';
import { type GitCommand, gitAction } from './command.ts';
import { overridesOf } from './overrides.ts';
import { defaultRemote, remoteTargets } from './remotes.ts';
import type { GitView } from './session.ts';

interface Update {
  refs: Target[];
  force?: boolean;
  deletes?: boolean;
}

interface Push extends GitCommand {
  /** The remote as it was named. */
  remote: string | undefined;
}

const HEADS = 'refs/heads/';

const below = (folder: string): Target => ({ kind: 'name', value: folder, deep: true });

/** What a pattern with one `*` maps a name to. */
function mapped(name: string, from: string, to: string): string | undefined {
  const [start = '', end] = from.split('*');
  if (end === undefined) return name === from ? to : undefined;
  const fits = name.startsWith(start) && name.endsWith(end) && name.length >= start.length + end.length;
  return fits ? to.replace('*', () => name.slice(start.length, name.length - end.length)) : undefined;
}

/** Only the remote knows whether a short name is its branch or its tag; what is here usually tells. */
function qualified(name: string, source: string | undefined, view: GitView): Target[] {
  if (name.startsWith('refs/')) return [named(name)];
  if (/^(heads|tags)\//.test(name)) return [named(`refs/${name}`)];
  const { refs } = view;
  const both = [HEADS, 'refs/tags/'];
  const likely = both.filter((folder) => source?.startsWith(folder) || refs.has(folder + name));
  return (likely.length > 0 ? likely : both).map((folder) => named(folder + name));
}

function patternUpdates(from: string, to: string, push: Push): Update[] {
  const { view, purpose } = push;
  const folder = to.endsWith('/*') ? to.slice(0, -2) : undefined;
  if (purpose === 'hold')
    return [{ refs: folder?.startsWith('refs') ? [below(folder)] : qualified(to, undefined, view) }];
  const unseen: Target = { kind: 'unknown word', source: from, prefix: to.replace(/\*.*/s, ''), suffix: '' };
  if (view.isUnknown) return [{ refs: [unseen] }];
  const excluded = push.operands.flatMap((word) => textOf(word)?.match(/^\^(.*)/)?.[1] ?? []);
  const here = [...view.refs.keys()].filter(
    (ref) => !excluded.some((each) => mapped(ref, each, each) ?? ref === HEADS + each),
  );
  const refs = here.flatMap((ref) => mapped(ref, from, to) ?? []).map(named);
  const updates: Update[] = [{ refs: view.session.created.has('*') ? [...refs, unseen] : refs }];
  if (isOn(push, '--prune', '--mirror')) {
    // These delete the remote's refs that do not exist here. Only the remote knows which, but none is in `refs`.
    const tracked = [...view.refs.keys()].flatMap(
      (ref) => mapped(ref, `refs/remotes/${push.remote}/*`, `${HEADS}*`) ?? [],
    );
    const gone = tracked.filter(
      (ref) => mapped(ref, to, to) && !refs.some((each) => each.kind === 'name' && each.value === ref),
    );
    updates.push({ refs: gone.map(named), deletes: true });
  }
  return updates;
}

/** A branch without a destination goes where the configuration maps it. */
function configuredUpdate(source: string, { view, remote, verb }: Push): Update | undefined {
  if (verb !== 'push') return undefined;
  for (const spec of view.config.get(`remote.${remote}.push`) ?? []) {
    const [from = '', to] = spec.replace(/^\+/, '').split(':');
    const target = to === undefined ? undefined : mapped(source, from, to);
    if (target !== undefined) return { refs: qualified(target, source, view), force: spec.startsWith('+') };
  }
  const followsUpstream = view.setting('push.default')?.match(/^(upstream|tracking)$/);
  const upstream = followsUpstream && view.setting(`branch.${source.slice(HEADS.length)}.merge`);
  return upstream ? { refs: qualified(upstream, source, view) } : undefined;
}

function plainUpdates(spec: string, push: Push): Update[] {
  const { view } = push;
  if (spec === ':') return patternUpdates(`${HEADS}*`, `${HEADS}*`, push);
  const cut = spec.lastIndexOf(':');
  const [from, to] = cut < 0 ? [spec, ''] : [spec.slice(0, cut), spec.slice(cut + 1)];
  if (from.includes('*')) return patternUpdates(from, to || from, push);
  if (from === '') return [{ refs: qualified(to, undefined, view), deletes: true }];
  if (from === 'HEAD' || from === '@') {
    const { head } = view;
    const source = typeof head === 'string' ? undefined : HEADS + head.branch;
    if (to !== '') return [{ refs: qualified(to, source, view) }];
    return [{ refs: head === 'unknown' ? [unknownWord('the current branch')] : source ? [named(source)] : [] }];
  }
  const source = view.fullName(from);
  if (to !== '') return [{ refs: qualified(to, source, view) }];
  if (source === undefined) return [{ refs: qualified(from, undefined, view) }];
  return [configuredUpdate(source, push) ?? { refs: [named(source)] }];
}

function updatesOf(word: Word, push: Push): Update[] {
  if (!word.known) {
    const tail = word.splits ? undefined : /:([^:]+)$/.exec(word.suffix)?.[1];
    // Without a colon, a known start such as `release/` would be the start of the destination too.
    const start = word.splits || /[:+]|^(refs|heads|tags)|^.{0,4}$/.test(word.prefix) ? '' : word.prefix;
    const unknownIn = (folder: string): Target => nameTarget(unknown(word.source, { prefix: start && folder + start }));
    const refs = tail === undefined ? [HEADS, 'refs/tags/'].map(unknownIn) : qualified(tail, undefined, push.view);
    const deletes = word.prefix.startsWith(':') || isOn(push, '--delete');
    return [{ refs, force: word.prefix.startsWith('+'), deletes }];
  }
  if (word.text.startsWith('^')) return [];
  const spec = word.text.replace(/^\+/, '');
  const updates = plainUpdates(isOn(push, '--delete') ? `:${spec}` : spec, push);
  return updates.map((update) => ({ ...update, force: update.force || spec !== word.text }));
}

function defaultUpdates(push: Push): Update[] {
  const { view, remote, verb } = push;
  if (view.isUnknown || view.session.mayHaveChanged('push', 'branch', 'remote', `remote.${remote}`)) {
    return [{ refs: [unknownWord('what it pushes by default')] }];
  }
  const configured = view.config.get(`remote.${remote}.push`);
  if (configured) return configured.flatMap((spec) => updatesOf(known(spec), push));
  const mode = verb === 'push' ? (view.setting('push.default') ?? 'simple') : 'matching';
  if (mode === 'matching') return plainUpdates(':', push);
  const { head } = view;
  if (head === 'unknown') return [{ refs: [unknownWord('the current branch')] }];
  if (head === 'detached' || mode === 'nothing') return [];
  if (/^(upstream|tracking)$/.test(mode) && view.session.retracked.has(head.branch)) {
    return [{ refs: [unknownWord(`the upstream of ${head.branch}`)] }];
  }
  return [configuredUpdate(HEADS + head.branch, push) ?? { refs: [named(HEADS + head.branch)] }];
}

function allUpdates(specs: Word[], push: Push): Update[] {
  const { view, purpose, remote } = push;
  const every = (folder: string): Update[] => patternUpdates(`${folder}/*`, `${folder}/*`, push);
  if (isOn(push, '--mirror') || (purpose === 'attempt' && view.isEnabled(`remote.${remote}.mirror`))) {
    return [{ refs: [EVERY], force: true, deletes: purpose === 'attempt' }];
  }
  if (isOn(push, '--stdin')) return [{ refs: [unknownFact('it reads its refs from standard input')] }];
  const updates = specs.flatMap((word, index) => {
    if (textOf(word) === 'tag' && index + 1 < specs.length) return [];
    const isTag = textOf(specs[index - 1]) === 'tag' && word.known;
    return updatesOf(isTag ? known(`refs/tags/${word.text}`) : word, push);
  });
  if (isOn(push, '--all')) updates.push(...every('refs/heads'));
  if (isOn(push, '--tags')) updates.push(...every('refs/tags'));
  if (updates.length === 0 && purpose === 'attempt') updates.push(...defaultUpdates(push));
  if (purpose === 'attempt' && (isOn(push, '--follow-tags') || view.isEnabled('push.followtags'))) {
    updates.push({ refs: view.annotatedTags.map(named) });
  }
  return updates;
}

function isLeased(ref: Target, { found }: Options): boolean {
  const leases = found.filter(({ name }) => name === '--force-with-lease');
  return leases.slice(leases.findLastIndex(({ on }) => !on) + 1).some(({ values }) => {
    const leased = textOf(values[0])?.split(':')[0];
    return leased === undefined || ref.kind !== 'name' || `/${ref.value}`.endsWith(`/${leased}`);
  });
}

function usualRemote(view: GitView): Word {
  const name = defaultRemote(view);
  return name === undefined ? unknown('the default remote') : known(name);
}

export function readPush(command: GitCommand): Action[] {
  const { view, purpose } = command;
  const [first, ...specs] = command.operands;
  const remote = first ?? optionValue(command, '--repo') ?? (purpose === 'attempt' ? usualRemote(view) : undefined);
  const remotes = remote ? remoteTargets(remote, view, purpose) : [];
  const updates = allUpdates(specs, { ...command, remote: textOf(remote) });
  if (first && !first.known && (first.splits || specs.length > 0) && first.prefix === '')
    updates.push({ refs: [unknownWord(first.source)] });

  const kinds = new Map<string, Required<Update>>();
  for (const { refs, force, deletes = false } of updates) {
    for (const ref of refs) {
      const forced = force || isOn(command, '--force') || isLeased(ref, command);
      const kind = kinds.get(`${forced} ${deletes}`) ?? { refs: [], force: forced, deletes };
      kind.refs.push(ref);
      kinds.set(`${forced} ${deletes}`, kind);
    }
  }
  const bare = { refs: [], force: isOn(command, '--force', '--force-with-lease'), deletes: isOn(command, '--delete') };
  const rest = { inert: isOn(command, '--dry-run'), unknownOption: command.unknown[0]?.source };
  const mirror = isOn(command, '--mirror');
  // A hold singles `--all` out by naming nothing else.
  const all =
    purpose === 'hold' ? isOn(command, '--all') && command.args.length === 1 : isOn(command, '--all', '--mirror');
  const flags = { mirror, all, ...overridesOf(command) };
  return (kinds.size > 0 ? [...kinds.values()] : [bare]).map(({ refs, force, deletes }) =>
    gitAction('push', { remote: remotes, ref: refs }, { force, delete: deletes, ...flags }, rest),
  );
}

/** Without `--atomic`, a push of several refs or to several places can fail after some have landed. */
export function mayPartlyFail(command: GitCommand, actions: Action[]): boolean {
  const pushes = actions.filter(({ verb, targets }) => verb === 'push' && targets.remote);
  const refs = pushes.flatMap(({ targets }) => targets.ref ?? []);
  const name = textOf(command.operands[0]) ?? defaultRemote(command.view);
  const isOne = refs.length === 1 && refs[0]?.kind === 'name';
  return command.view.pushUrls(name).length > 1 || !(isOne || isOn(command, '--atomic'));
}
