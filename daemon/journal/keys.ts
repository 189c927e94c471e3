// The keys by which the archive finds a thing. An id's key begins with its first letters, so that a prefix is a range.
// Any other key has a topic, which chooses its chain, and a detail.
import { crc32 } from 'node:zlib';
import type { Kind, State, Things } from '../../model/state.ts';
import { aliasesOf } from '../holds-file/identity.ts';
import { FINE_BITS, type KeyRange } from './archive.ts';

const ID_LETTERS = 4;
const CONVERSATION_LETTERS = 8;
/** A hub cuts a name short, but not as short as this. */
const NAME_LETTERS = 50;
const FINE_KEYS = 2 ** FINE_BITS;
const FIRST_TOPIC = 16 ** ID_LETTERS;

const chains = (first: number, count = 1): KeyRange => [first * FINE_KEYS, (first + count) * FINE_KEYS - 1];

function narrowed([first]: KeyRange, detail: string): KeyRange {
  const key = first + (crc32(detail) % FINE_KEYS);
  return [key, key];
}

export function idsStarting(prefix: string): KeyRange {
  let chain = 0;
  for (let at = 0; at < ID_LETTERS; at++)
    chain = chain * 16 + (at < prefix.length ? Number.parseInt(prefix[at] as string, 36) % 16 || 0 : 0);
  return chains(chain, 16 ** Math.max(0, ID_LETTERS - prefix.length));
}

const topic = (name: string): KeyRange => chains(FIRST_TOPIC + (crc32(name) % FIRST_TOPIC));

export const withId = (id: string): KeyRange => narrowed(idsStarting(id), id);
export const withAlias = (alias: string): KeyRange => narrowed(topic(`alias ${alias}`), alias);
export const ALL_INSTANCES: KeyRange = topic('instances');
export const instancesIn = (project: string): KeyRange => narrowed(ALL_INSTANCES, project);
export const hostedIn = (cwd: string): KeyRange => narrowed(topic('hosted'), cwd);
export const HOLDS_EVERYWHERE: KeyRange = topic('everywhere');
export const holdsIn = (project: string): KeyRange => narrowed(topic('holds'), project);
export const tasksNamed = (name: string, project: string): KeyRange =>
  narrowed(topic(`task ${name.slice(0, NAME_LETTERS)}`), project);

const conversationsLike = (id: string): KeyRange => topic(`conversation ${id.slice(0, CONVERSATION_LETTERS)}`);
export const carrying = (conversation: string): KeyRange => narrowed(conversationsLike(conversation), conversation);
export const carryingPrefix = (prefix: string): KeyRange =>
  prefix.length < CONVERSATION_LETTERS ? ALL_INSTANCES : conversationsLike(prefix);

/** Besides that of its id. */
export const KEYS: { [K in Kind]: (state: State, thing: Things[K]) => KeyRange[] } = {
  holds: (state, hold) => [
    hold.placed.everywhere ? HOLDS_EVERYWHERE : holdsIn(hold.project),
    ...aliasesOf(state, hold).map(withAlias),
  ],
  moves: () => [],
  instances: (_, { launch, host }) => [
    instancesIn(launch.project),
    ...(launch.host === undefined ? [] : [hostedIn(launch.cwd)]),
    ...host.conversations.map(carrying),
  ],
  tasks: (_, { name, project }) => (name === undefined ? [] : [tasksNamed(name, project)]),
};
