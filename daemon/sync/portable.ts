// What may leave this machine: no secret, and no path that means something only here.

import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import type { PortableHold } from '../../client/hub/events.ts';
import { LIMITS } from '../../client/hub/limits.ts';
import type { HoldException, HoldSpec } from '../../model/hold.ts';
import { namesIn, seemsSecret } from '../../model/hold-terms.ts';
import { authorName } from '../../model/phrases.ts';
import type { Author } from '../../model/records.ts';
import { type Hold, moveOfHold, type State } from '../../model/state.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { escapeRegExp } from '../../platform/pure/text.ts';
import { orElse } from '../../platform/system/facts.ts';
import { dependsOnFolder } from '../holds-file/format.ts';
import { portableForm } from '../holds-file/portable.ts';
import { repositoryAt } from '../project.ts';
import { holdView } from '../requests/views.ts';
import { hubIdOf } from './names.ts';

/** Where a path can begin: not inside a word, a URL or a relative path, but right after a short option. */
const PATH_START = String.raw`(?:(?<![\w.~*})…-])|(?<=(?:^|\s)-\w))`;
const TOP_FOLDERS = (orElse(undefined, () => readdirSync('/')) ?? ['home', 'Users', 'tmp']).map(escapeRegExp).join('|');
/** It goes by the first name, since an API's route begins with a slash too. */
const PATH = String.raw`${PATH_START}/(?!dev/(?:null|std))(?:${TOP_FOLDERS})(?![\w.-])[^\s'"\`;&|()<>,:]*`;
const ANY_PATH = new RegExp(PATH, 'g');
/** `host:/srv` is that host's. */
const OWN_PATH = new RegExp(String.raw`(?<![\w\]]:)${PATH}`);

function cut(text: string, limit: number): string {
  // Masked first, since a cut could hide a secret's end from the mask.
  const masked = maskSecrets(text.slice(0, limit * 2));
  const short = masked.length > limit || text.length > limit * 2 ? `${masked.slice(0, limit - 1)}…` : masked;
  return short.replace(/\p{Cs}/gu, '\ufffd');
}

/** Rewrites the text of one project, whose working trees are `roots`. */
export class Scrubber {
  readonly #folders: [RegExp, string][];

  constructor(roots: string[]) {
    const named = roots.toSorted((a, b) => b.length - a.length).map((root) => [root, '.'] as const);
    this.#folders = [...named, [homedir(), '~'] as const].flatMap(([folder, short]) =>
      folder.length > 1 ? [[new RegExp(`${PATH_START}${escapeRegExp(folder)}(?![\\w-]|\\.\\w)`, 'g'), short]] : [],
    );
  }

  /** Someone's own words, in which any other path is part of what they meant to say. */
  said(text: string, limit?: number): string;
  said(text: string | undefined, limit?: number): string | undefined;
  said(text: string | undefined, limit: number = LIMITS.textLength): string | undefined {
    return text && cut(this.#shortened(text), limit);
  }

  /** A command, or text that a program wrote. */
  line(text: string): string;
  line(text: string | undefined): string | undefined;
  line(text: string | undefined): string | undefined {
    const short = text && this.#shortened(text).replace(ANY_PATH, (path) => `…/${basename(path)}`);
    return short && cut(short, LIMITS.lineLength);
  }

  lines(texts: string[]): string[] {
    return texts.slice(0, LIMITS.listLength).map((text) => this.line(text));
  }

  #shortened(text: string): string {
    return this.#folders.reduce((result, [folder, short]) => result.replace(folder, short), text);
  }
}

/** Whether a record with this author came from the hub, which need not be told of it. */
export const isHubs = (by: Author | undefined): boolean =>
  by?.machine !== undefined || (by?.kind === 'person' && by.signedIn === true);

export function portableAuthor(by: Author): PortableHold['by'] {
  return { kind: by.kind, name: cut(authorName(by), 200), instance: by.kind === 'agent' ? by.instance : undefined };
}

/** Why a hold stays on this machine, if it does. */
export function whyKept(hold: Hold): string | undefined {
  const { everywhere, projects, root, cwd } = hold.placed;
  if (isHubs(hold.by)) return undefined;
  if (hold.placed.arm) return 'it is of a weaker arm';
  if (everywhere) return 'it is for every project of this machine';
  const form = portableForm(hold);
  if (seemsSecret(form)) return 'it seems to contain a secret';
  if ((form.except?.length ?? 0) > LIMITS.idsInRecord) return `it has over ${LIMITS.idsInRecord} exceptions`;
  const isAstray = projects && (projects.length > 1 || (repositoryAt(root)?.project ?? root) !== hold.project);
  const namesOutside = namesIn(form).some(({ kind, value }) =>
    kind === 'path' || kind === 'read'
      ? /^[/~]/.test(value) || !isWithin(resolve(root, form.cwd ?? '.', value), root)
      : kind === 'command' && (OWN_PATH.test(value) || value.includes(`${root}/`)),
  );
  const isGivenOutside = dependsOnFolder(form) && !isWithin(cwd, root);
  return isAstray || namesOutside || isGivenOutside
    ? 'it names a path outside the project, or an absolute one'
    : undefined;
}

/** Those of the exceptions that mean at a hub, beside the hold as it is there, what they mean here. */
export function portableOffers(hold: Hold, offers: HoldException[], scrub: Scrubber): HoldException[] {
  const before = portableForm(hold);
  return offers.flatMap((offer) => {
    const excepted = { ...hold, placed: { ...hold.placed, except: [...(hold.placed.except ?? []), offer] } };
    const { value, cwd, except } = portableForm(excepted);
    const added = except?.at(-1);
    const isSame = value === before.value && cwd === before.cwd && !whyKept(excepted);
    return added && isSame && scrub.line(added.value) === added.value ? added : [];
  });
}

export function readingOf(hold: Hold, scrub: Scrubber): NonNullable<PortableHold['reading']> {
  const { summary, dormant, whyDormant, suggestions, readAs, steps, stops, allows } = holdView(hold);
  const names = (specs: HoldSpec[] | undefined): HoldSpec[] | undefined =>
    specs?.slice(0, LIMITS.listLength).map(({ kind, value }) => ({ kind, value: scrub.line(value) }));
  return {
    summary: scrub.lines(summary),
    dormant,
    whyDormant: scrub.line(whyDormant),
    // An earlier hub, which can have any hold but a held read, refuses a reading that suggests one.
    suggestions: names(suggestions?.filter(({ kind }) => kind !== 'read' || hold.placed.kind === 'read')),
    readAs: names(readAs),
    steps: scrub.lines(steps.map(({ text }) => text)),
    stops: scrub.line(stops),
    allows: scrub.line(allows),
  };
}

export function portableHold(state: State, hold: Hold, scrub: Scrubber): PortableHold {
  const move = moveOfHold(state, hold);
  return {
    id: hubIdOf(hold),
    ...portableForm(hold),
    reason: scrub.said(hold.reason),
    by: portableAuthor(hold.by),
    at: hold.at,
    move: move && hubIdOf(move),
    reading: readingOf(hold, scrub),
    origin: isHubs(hold.by) ? { machine: hold.by.machine } : undefined,
  };
}
