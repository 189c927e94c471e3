// Which release of a host a command line starts, and whether one like it has been tested.
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { findProgram, realOrGiven } from '../platform/files.ts';
import { parentsOf } from '../platform/pure/paths.ts';
import { orElse } from '../platform/system/facts.ts';
import { namedProgram, splitAtProgram, startsNoAgent } from './detect.ts';
import { runTrial } from './doctor/check.ts';
import type { Gap, Host, PackageVersion } from './host.ts';
import { hostNamed } from './known-hosts.ts';
import { hostFolder, settingsIn } from './settings.ts';

/** As native installers and Homebrew name a release's file or folder. */
const VERSIONED_PATH = /\/(?:versions|releases|(?:Cellar|Caskroom)\/[^/]+)\/(\d+\.\d+\.\d+)(?:[-/]|$)/;
/** Every host's native build is far larger than this, and every wrapper or version manager's stand-in is smaller. */
const SMALLEST_BUILD = 32 << 20;

const majorOf = (version: string): number => Number.parseInt(version, 10);
export const versionIn = (text: string): string | undefined => /\d+\.\d+\.\d+/.exec(text)?.[0];

/** The tested release of the same major version, if there is one. */
export function testedLike({ tested, alsoTested = [] }: Host, version: string): PackageVersion | undefined {
  return [tested, ...alsoTested].find((release) => majorOf(release.version) === majorOf(version));
}

export function installLine(release: PackageVersion): string {
  return `\`npm install -g ${release.package}@${release.version}\``;
}

/** Another major version may ignore what a launch adds, or hand its work to a service outside the gate. */
export function untestedMajor(host: Host, version: string | undefined): Gap | undefined {
  if (version === undefined || testedLike(host, version)) return undefined;
  return {
    lacks: [],
    cause: `${host.name} ${version} is an untested major version, so it is not known to be supervised: it may skip our hook, or hand its work to a service that no hold binds`,
    fix: `upgrade agency-hold, or run ${installLine(host.alsoTested?.at(-1) ?? host.tested)}`,
  };
}

/** Undefined when the program is a wrapper, or its place tells nothing. */
function installedVersion(host: Host, file: string): string | undefined {
  for (const folder of parentsOf(file).filter((each) => /\/node_modules\/(@[^/]+\/)?[^/]+$/.test(each))) {
    const manifest = orElse(undefined, () => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')));
    const { name: found, version } = manifest ?? {};
    // A native build is in a package of its own for each platform. An SDK that carries one has its own version.
    const isBuild = host.files.test(file);
    const name = isBuild ? String(found).replace(/-(linux|darwin)-.*$/, '') : String(found);
    const isHost = (isBuild && name === host.name) || name === host.tested.package || host.packages?.test(name);
    if (isHost && typeof version === 'string') return version;
  }
  return host.files.test(file) ? VERSIONED_PATH.exec(file)?.[1] : undefined;
}

/** Asks a native build once, and again when its file has changed. */
async function rememberedVersion(
  file: string,
  memory: string,
  ask: () => Promise<string | undefined>,
): Promise<string | undefined> {
  const { dev, ino, size, ctimeMs } = statSync(file);
  const stamp = `${dev}:${ino}:${size}:${ctimeMs}`;
  const known = settingsIn(memory);
  if (known.stamp === stamp && typeof known.version === 'string') return known.version;
  const version = await ask();
  orElse(undefined, () => {
    mkdirSync(dirname(memory), { recursive: true });
    writeFileSync(memory, JSON.stringify({ stamp, version }));
  });
  return version;
}

/**
 * `path` is the file that the first word names. Asking a host would add its whole start to every launch, so a wrapper,
 * whose answer cannot be remembered, is asked only where the major versions have to be launched differently.
 */
export async function hostVersion(
  name: string | undefined,
  { argv, path, cwd, env }: { argv: string[]; path: string; cwd: string; env: Record<string, string> },
): Promise<string | undefined> {
  const host = hostNamed(name);
  const { word, isPackage } = namedProgram(argv);
  if (!host || word === undefined) return undefined;
  const { program, args } = splitAtProgram(argv);
  const named = word.includes('/') ? join(word.startsWith('/') ? '/' : cwd, word) : findProgram(word, env.PATH, cwd);
  const found = program.length === 1 ? path : isPackage ? undefined : named;
  const file = found && realOrGiven(found);
  const told = file ? installedVersion(host, file) : /@(\d+\.\d+\.\d+)$/.exec(basename(word))?.[1];
  if (told || startsNoAgent(host, args)) return told;
  const ask = async (): Promise<string | undefined> => {
    const { succeeded, stdout } = await runTrial([path, ...program.slice(1), '--version'], { cwd, env });
    return succeeded ? versionIn(stdout) : undefined;
  };
  if (file && host.files.test(file) && orElse(0, () => statSync(file).size) >= SMALLEST_BUILD) {
    const cache = hostFolder(env, 'XDG_CACHE_HOME', '.cache');
    return rememberedVersion(file, join(cache, 'agency-hold', `${host.name}-version.json`), ask);
  }
  return host.alsoTested ? ask() : undefined;
}
