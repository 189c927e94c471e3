// One spelling for each place that a push can go to.

import type { Word } from '../../../parser/types.ts';
import type { Target } from '../../grammar/action.ts';
import { placeOfUrl } from '../../grammar/repository-urls.ts';
import { named, resolvePath, unknownFact, unknownWord } from '../../grammar/targets.ts';
import type { GitView } from './session.ts';

const LONGEST_URL = 4096;

function rewrite(url: string, kind: 'insteadof' | 'pushinsteadof', view: GitView): string | undefined {
  let best: { start: string; base: string } | undefined;
  for (const [key, starts] of view.config) {
    if (!key.startsWith('url.') || !key.endsWith(`.${kind}`)) continue;
    for (const start of starts) {
      if (url.startsWith(start) && start.length > (best?.start.length ?? -1))
        best = { start, base: key.slice(4, -kind.length - 1) };
    }
  }
  return best && best.base + url.slice(best.start.length);
}

function localPlace(given: string, view: GitView): string | undefined {
  const { world } = view;
  const path = given.replace(/^~(?=\/)/, () => view.env.HOME ?? '~').replace(/(.)\/+$/, '$1');
  const base = view.repository?.top ?? view.cwd;
  if (!path.startsWith('/') && base === undefined) return undefined;
  const start = path.startsWith('/') ? path : `${base}/${path}`;
  const found = ['/.git', '', '.git/.git', '.git'].find((end) => world.stat(`${start}${end}/HEAD`));
  return resolvePath(world, found ? start + found : start, true).replace(/\/\.git$/, '');
}

function placeOf(url: string, view: GitView): string | undefined {
  const sshConfig = (): string | undefined => view.world.readText(`${view.env.HOME}/.ssh/config`);
  return placeOfUrl(url, sshConfig, (path) => localPlace(path, view));
}

export function defaultRemote(view: GitView): string | undefined {
  const { head } = view;
  if (head === 'unknown') {
    const chosen = [...view.config].filter(([key]) => /^(branch\..*\.(push)?remote|remote\.pushdefault)$/.test(key));
    return view.isUnknown || chosen.some(([, names]) => names.at(-1) !== 'origin') ? undefined : 'origin';
  }
  const branch = head === 'detached' ? '' : head.branch;
  const keys = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`];
  const remotes = [...view.config.keys()].flatMap((key) => /^remote\.(.*)\.url$/.exec(key)?.[1] ?? []);
  return keys.map((key) => view.setting(key)).find(Boolean) ?? (remotes.length === 1 ? remotes[0] : 'origin');
}

/** A hold on a remote that is not set up yet goes by its name, so an attempt offers the name too. */
export function remoteTargets(word: Word, view: GitView, purpose: 'hold' | 'attempt'): Target[] {
  if (!word.known) return [unknownWord(word.source)];
  const name = word.text;
  if (name.length > LONGEST_URL) return [unknownFact('its remote is too long to read')];
  const isBareName = !/[/:]|^\.\.?$/.test(name);
  if (view.session.mayHaveChanged('url') || (isBareName && view.session.mayHaveChanged('remote', `remote.${name}`))) {
    return [unknownWord(`what an earlier command makes of ${name}`)];
  }
  const explicit = view.config.get(`remote.${name}.pushurl`);
  const configured = view.config.get(`remote.${name}.url`);
  const urls =
    explicit?.map((url) => rewrite(url, 'insteadof', view) ?? url) ??
    (configured ?? [name]).map((url) => rewrite(url, 'pushinsteadof', view) ?? rewrite(url, 'insteadof', view) ?? url);
  const places = urls.map((url) => placeOf(url, view));
  if (isBareName && urls[0] === name && !view.world.stat(`${places[0]}`)) {
    return [view.isUnknown ? unknownWord(`the repository that has ${name}`) : named(name)];
  }
  const targets = places.map((place) => (place === undefined ? unknownWord(`the folder of ${name}`) : named(place)));
  return purpose === 'attempt' && isBareName ? [...targets, named(name)] : targets;
}
