// Compiles shim/gate/ into dist/gate-ARCH, and its addon/ into dist/calls-ARCH.node.
// The gate is static where the toolchain can, since every hook call pays the start-up time.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../platform/failure.ts';
import { findProgram } from '../platform/files.ts';

const FLAGS = ['-std=gnu11', '-D_GNU_SOURCE', '-O2', '-Wall', '-Wextra', '-Werror', '-fstack-protector-strong', '-s'];
const TRIPLES: Record<string, string> = { x64: 'x86_64', arm64: 'aarch64' };
const LINKAGES = { static: ['-static'], dynamic: [], addon: ['-shared', '-fPIC', '-nostdlib', '-fno-stack-protector'] };
type Linkage = keyof typeof LINKAGES;
const NATIVE_PACKAGES =
  '`apt install gcc libc6-dev` (Debian, Ubuntu), `dnf install gcc glibc-devel` (Fedora) or `apk add gcc musl-dev` (Alpine)';

/** The compiler's command line. musl comes first, since its programs start fastest. */
function findCompiler(arch: string): string[] {
  const native = process.platform === 'linux' && arch === process.arch;
  const chosen = process.env.CC?.trim();
  const cross = [`${TRIPLES[arch]}-linux-musl-gcc`, `${TRIPLES[arch]}-linux-gnu-gcc`];
  const candidates = native ? (chosen ? [chosen] : ['musl-gcc', 'cc', 'gcc', 'clang']) : cross;
  const commands = candidates.map((command) => command.split(/\s+/));
  const found = commands.find(([program = '']) => findProgram(program, process.env.PATH));
  if (found) return found;
  const fix = native ? NATIVE_PACKAGES : `\`apt install gcc-${TRIPLES[arch]?.replace('_', '-')}-linux-gnu\``;
  throw new Error(
    `cannot build the ${arch} gate: no C compiler (looked for ${candidates.join(', ')}). Get one with ${fix}.`,
  );
}

/** Returns the compiler's complaint, or undefined when it succeeded. */
function compile([program = '', ...args]: string[]): Promise<string | undefined> {
  const env = { ...process.env, LC_ALL: 'C' };
  return new Promise((resolve) =>
    execFile(program, args, { env }, (error, _, stderr) => resolve(error ? stderr || String(error) : undefined)),
  );
}

function explain(arch: string, compiler: string, complaint: string): Error {
  const header = /fatal error: '?([\w/.-]+\.h)'?(?:: No such file| file not found)/.exec(complaint)?.[1];
  const library = /cannot (?:find|open) (\S*crt\w*\.o|-lc)\b/.exec(complaint)?.[1];
  const missing = header ? `the C library's header ${header}` : library && `the C library (${library})`;
  if (!missing) return new Error(`cannot build the ${arch} gate: ${compiler} failed:\n${complaint.trimEnd()}`);
  const fix =
    arch === process.arch ? NATIVE_PACKAGES : `\`apt install libc6-dev-${arch.replace('x64', 'amd64')}-cross\``;
  return new Error(`cannot build the ${arch} gate: ${compiler} lacks ${missing}. Get it with ${fix}.`);
}

/** Takes the first of the linkages that works. */
async function buildFolder(folder: string, output: string, arch: string, linkages: Linkage[]): Promise<void> {
  const files = readdirSync(folder)
    .filter((name) => /\.[ch]$/.test(name))
    .sort();
  const hash = createHash('sha256').update(FLAGS.join(' '));
  for (const name of files) hash.update(`\0${name}\0`).update(readFileSync(join(folder, name)));
  const digest = hash.digest('hex');
  // The stamp is inside the binary, so the two cannot get out of step.
  const stamp = (linkage: string): string => `${digest}-${linkage}`;

  if (existsSync(output) && linkages.some((linkage) => readFileSync(output).includes(stamp(linkage)))) return;

  const compiler = findCompiler(arch);
  const sources = files.filter((name) => name.endsWith('.c')).map((name) => join(folder, name));
  const draft = join(dirname(output), `.${basename(output)}.${process.pid}`);
  mkdirSync(dirname(output), { recursive: true });
  let complaint: string | undefined;
  for (const linkage of linkages) {
    const options = [`-DBUILD_STAMP="${stamp(linkage)}"`, ...LINKAGES[linkage]];
    complaint = await compile([...compiler, ...FLAGS, ...options, '-o', draft, ...sources]);
    // A rename leaves running gates with the file that they have.
    if (complaint === undefined) return renameSync(draft, output);
  }
  rmSync(draft, { force: true });
  throw explain(arch, compiler.join(' '), complaint as string);
}

/** What is built for an architecture. */
const nativeFiles = (arch: string): [gate: string, addon: string] => [`gate-${arch}`, `calls-${arch}.node`];
export const NATIVE: string[] = Object.keys(TRIPLES).flatMap(nativeFiles);

async function buildOne(root: string, dist: string, arch: string, mustBeStatic: boolean): Promise<void> {
  const [folder, [gate, addon]] = [join(root, 'shim', 'gate'), nativeFiles(arch)];
  // The addon first: a gate without it is a damaged install.
  await buildFolder(join(folder, 'addon'), join(dist, addon), arch, ['addon']);
  await buildFolder(folder, join(dist, gate), arch, mustBeStatic ? ['static'] : ['static', 'dynamic']);
}

/**
 * Builds the gate for this machine, unless the one in `dist` is from the same sources. A pack adds the static gates
 * that the package ships, if it can, and a release must.
 */
export async function buildGates(root: string, dist: string, { isPack = false, isRelease = false }): Promise<void> {
  const own: string[] = process.platform === 'linux' && process.arch in TRIPLES ? nativeFiles(process.arch) : [];
  const dropOthers = (): void => {
    for (const name of NATIVE) if (!own.includes(name)) rmSync(join(dist, name), { force: true });
  };
  const builtAt = (): string =>
    own.map((name) => statSync(join(dist, name), { throwIfNoEntry: false })?.mtimeMs).join();
  const before = builtAt();
  if (own.length > 0) await buildOne(root, dist, process.arch, false);
  else
    console.error(
      `agency-hold: no gate is built on ${process.platform} ${process.arch}: it needs Linux on x64 or arm64. Only text mode works here.`,
    );
  // The sources have changed, so a gate left by an earlier pack is out of date.
  if (builtAt() !== before) dropOthers();
  if (!isPack) return;
  try {
    await Promise.all(Object.keys(TRIPLES).map((arch) => buildOne(root, dist, arch, true)));
  } catch (error) {
    if (isRelease) throw error;
    dropOthers();
    console.error(`agency-hold: ${messageOf(error)} This package is good only for machines like this one.`);
  }
}
