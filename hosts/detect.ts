// Which agent host a command line starts, and where that host's own arguments begin.

import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { realOrGiven } from '../platform/files.ts';
import { orElse } from '../platform/system/facts.ts';
import type { Host } from './host.ts';
import { HOSTS } from './known-hosts.ts';

export const HOST_NAMES = HOSTS.map(({ name }) => name);

/** A program that starts another, such as `npx` or `env`. */
interface Starter {
  /** Words after which the next operand is the program. */
  verbs?: string[];
  /** Options that take the next word. */
  valued: string[];
}

const NPM_OPTIONS = ['-p', '--package', '--prefix', '--cache', '--registry', '-w', '--workspace'];
const NODE: Starter = { valued: ['-r', '--require', '--import', '--loader', '--env-file', '-C', '--conditions'] };
const STARTERS: ReadonlyMap<string, Starter> = new Map([
  ['node', NODE],
  ['nodejs', NODE],
  ['npx', { valued: NPM_OPTIONS }],
  ['pnpx', { valued: NPM_OPTIONS }],
  ['bunx', { valued: NPM_OPTIONS }],
  ['npm', { verbs: ['exec', 'x'], valued: NPM_OPTIONS }],
  ['pnpm', { verbs: ['dlx', 'exec'], valued: NPM_OPTIONS }],
  ['yarn', { verbs: ['dlx', 'exec'], valued: NPM_OPTIONS }],
  ['bun', { verbs: ['x', 'run'], valued: NPM_OPTIONS }],
  ['env', { valued: ['-u', '--unset', '-C', '--chdir'] }],
  ['nice', { valued: ['-n', '--adjustment'] }],
  ['nohup', { valued: [] }],
  ['timeout', { valued: ['-s', '--signal', '-k', '--kill-after'] }],
]);

const starterNamed = (word: string | undefined): Starter | undefined =>
  word ? STARTERS.get(basename(word)) : undefined;

/** The index of the word that names the program, past any starters such as npx. */
function programIndex(argv: string[]): number {
  let at = 0;
  for (let starter = starterNamed(argv[0]); starter; starter = starterNamed(argv[at])) {
    for (let word = argv[++at]; word !== undefined; word = argv[++at]) {
      const belongsToStarter = /^(-|\w+=|[\d.]+[smhd]?$)/.test(word) || starter.verbs?.includes(word);
      if (starter.valued.includes(word)) at++;
      else if (!belongsToStarter) break;
    }
  }
  return at;
}

/** The word that names the program, and whether a package runner, and not the PATH, decides what that is. */
export function namedProgram(argv: string[]): { word: string | undefined; isPackage: boolean } {
  const at = programIndex(argv);
  const isPackage = argv.slice(0, at).some((word) => starterNamed(word)?.valued === NPM_OPTIONS);
  return { word: argv[at], isPackage };
}

/** The words up to the host's own arguments, and those arguments. */
export function splitAtProgram(argv: string[]): { program: string[]; args: string[] } {
  const at = programIndex(argv) + 1;
  // `npm exec` takes options from anywhere before a `--`.
  if (starterNamed(argv[0]) !== STARTERS.get('npm') || argv.slice(0, at).includes('--')) {
    return { program: argv.slice(0, at), args: argv.slice(at) };
  }
  const dashes = argv.includes('--') ? argv.indexOf('--') : argv.length;
  return { program: [...argv.slice(0, dashes), '--'], args: argv.slice(dashes + 1) };
}

const ASSIGNMENT = /^(\w+)=(.*)$/s;

/** The variables that an `env` before the program sets. */
export function assignmentsIn(program: string[]): Record<string, string> {
  return Object.fromEntries(program.map((word) => ASSIGNMENT.exec(word)?.slice(1) ?? []).filter(([name]) => name));
}

/** Keeps an `env` before the program from undoing what a launch sets. */
export function withAssignments(program: string[], env: Record<string, string>): string[] {
  return program.map((word) => {
    const name = ASSIGNMENT.exec(word)?.[1];
    return name !== undefined && Object.hasOwn(env, name) ? `${name}=${env[name]}` : word;
  });
}

/** Debian's `pi` prints digits. Every host's native build is a hundred times larger than such a program. */
function isSmallBinary(file: string): boolean {
  const LARGEST_NAMESAKE = 2 << 20;
  return orElse(
    false,
    () => statSync(file).size <= LARGEST_NAMESAKE && readFileSync(file).toString('latin1', 0, 4) === '\x7fELF',
  );
}

/** `path` is the file that the first word names. */
export function detectHost(argv: string[], path: string | undefined): string | undefined {
  const at = programIndex(argv);
  const word = argv[at];
  if (word === undefined) return undefined;
  const given = at === 0 ? (path ?? word) : word;
  const file = given.includes('/') ? realOrGiven(given) : given;
  const packageName = word.replace(/(?<=.)@.*$/, '');
  const isPackageOf = ({ packages, tested }: Host): boolean =>
    packages?.test(packageName) ?? tested.package === packageName;
  const host = HOSTS.find(
    (each) => each.files.test(file) || basename(word) === each.name || (at > 0 && isPackageOf(each)),
  )?.name;
  return host && basename(file) === host && file.includes('/') && isSmallBinary(file) ? undefined : host;
}

/** Only the first word counts: after an option, the same word may be a prompt. */
export function startsNoAgent(host: Host, [first = '']: string[]): boolean {
  return ['--help', '-h', '--version', ...host.errands.split(/\s+/)].includes(first);
}
