// `agency-hold setup shell`: a host that is typed plainly starts supervised.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { locate } from '../../client/locate.ts';
import { EXIT, errorCode, Failure } from '../../platform/failure.ts';
import { findProgram } from '../../platform/files.ts';
import { distFile } from '../../platform/paths.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { parentsOf } from '../../platform/pure/paths.ts';
import { HOST_NAMES } from '../detect.ts';
import { block, type Split, splitAtBlock, withoutBlock } from './block.ts';
import { bourneScript, fishScript } from './scripts.ts';

const ZSH_PATIENCE_MS = 10_000;

interface Shell {
  name: string;
  script(own: string): string;
  /** The files that need the block, and others where an earlier setup may have put it. */
  files(): { needed: string[]; others: string[] };
}

const inHome = (name: string): string => join(homedir(), name);

function read(file: string): string | undefined {
  try {
    return fs.readFileSync(file, 'latin1');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw new Failure(`nothing was changed: cannot read ${file} (${errorCode(error)}); make it a readable file`);
  }
}

/** A login shell reads the first of its own files, and .bashrc only if that one does. Other shells read .profile too. */
function bashFiles(): ReturnType<Shell['files']> {
  const others = ['.bash_profile', '.bash_login'].map(inHome);
  const login = others.filter((file) => fs.existsSync(file)).slice(0, 1);
  const skipsRc = (file: string): boolean => !read(file)?.match(/^[^#\n]*\.(bashrc|profile)\b/m);
  return { needed: [inHome('.bashrc'), ...login.filter(skipsRc)], others };
}

/** .zshenv may set ZDOTDIR without exporting it, so zsh is asked. */
function zshFiles(): ReturnType<Shell['files']> {
  const asked = spawnSync('zsh', ['-c', 'printf "\\0%s\\0" "$ZDOTDIR"'], {
    encoding: 'utf8',
    timeout: ZSH_PATIENCE_MS,
  });
  const folder = asked.stdout?.split('\0').at(-2) || process.env.ZDOTDIR || homedir();
  return { needed: [join(folder, '.zshrc')], others: [inHome('.zshrc')] };
}

function fishFiles(): ReturnType<Shell['files']> {
  const { XDG_CONFIG_HOME: given = '' } = process.env;
  const configIn = (folder: string): string => join(folder, 'fish', 'config.fish');
  const usual = configIn(inHome('.config'));
  return { needed: [isAbsolute(given) ? configIn(given) : usual], others: [usual] };
}

const SHELLS: Shell[] = [
  { name: 'bash', script: bourneScript, files: bashFiles },
  { name: 'zsh', script: bourneScript, files: zshFiles },
  { name: 'fish', script: fishScript, files: fishFiles },
];

const scriptOf = ({ script }: Shell): string => script(distFile('agency-hold.cjs'));

/** In place, which keeps links, owner and mode. It is cut to length last, so a full disk empties nothing. */
function write(file: string, text: string): void {
  fs.writeFileSync(file, text, { encoding: 'latin1', flag: fs.existsSync(file) ? 'r+' : 'w' });
  fs.truncateSync(file, text.length);
}

function add(file: string, shell: Shell, { before, after, added }: Split): string {
  const old = read(file);
  const folders = old === undefined ? parentsOf(file).filter((each) => !fs.existsSync(each)).length : undefined;
  const newline = !added && /[^\n]$/.test(before);
  const ours = Buffer.from(block(scriptOf(shell), added ?? { newline, folders })).toString('latin1');
  const text = `${before}${newline ? '\n' : ''}${ours}${after}`;
  if (text === old) return 'Set up already:';
  fs.mkdirSync(dirname(file), { recursive: true });
  write(file, text);
  return added ? 'Renewed the block in' : 'Added a block to';
}

function remove(file: string, split: Split): string {
  const text = withoutBlock(split);
  const folders = split.added?.folders;
  if (text !== '' || folders === undefined) write(file, text);
  else {
    fs.rmSync(fs.realpathSync(file));
    for (const folder of parentsOf(file).slice(0, folders))
      if (fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
  }
  return 'Removed the block from';
}

/** What the block cannot deal with by itself. */
function cautions(file: string, { before, after }: Split): string[] {
  return HOST_NAMES.flatMap((host) => {
    const asFunction = `function +${host}(?![\\w-])|${host} *\\(\\)`;
    const defines = (text: string, pattern: string): boolean => new RegExp(`^[ \\t]*(${pattern})`, 'm').test(text);
    if (defines(after, `${asFunction}|alias +${host}[= ]`))
      return `${file} defines ${host} after the block, so it may start unsupervised; move the block to the end`;
    return defines(before, asFunction)
      ? `the block replaces your function ${host} in ${file}; rename yours to keep it`
      : [];
  });
}

export function setUpShell(name: string | undefined, { print, undo }: { print?: boolean; undo?: boolean }): void {
  const named = (wanted?: string): Shell | undefined => SHELLS.find((shell) => shell.name === wanted);
  const own = named(process.env.SHELL && basename(process.env.SHELL));
  if (name !== undefined && !named(name))
    throw new Failure(`there is no setup for the shell '${name}'; use bash, zsh or fish`, EXIT.usage);
  if (print) return void process.stdout.write(block(scriptOf(named(name) ?? own ?? (SHELLS[0] as Shell))));
  if (locate().instance)
    throw new Failure('only a person can change the setup; run it outside the agent', EXIT.refused);

  const isInUse = (shell: Shell): boolean => undo || shell === own || !!findProgram(shell.name, process.env.PATH);
  const shells = SHELLS.filter((shell) => (name === undefined ? isInUse(shell) : shell.name === name));
  if (shells.length === 0) throw new Failure('bash, zsh and fish were not found; name one, as in `setup shell zsh`');
  const targets = shells.flatMap((shell) => {
    const { needed, others } = shell.files();
    return [...needed, ...(undo ? others : [])].map((file) => ({ shell, file }));
  });
  const splitOf = (file: string): Split => splitAtBlock(read(file) ?? '', file);
  // Every file is checked first, and read again for its change, since two names may be one file.
  for (const { file } of targets) splitOf(file);
  const say = (line: string): void => void process.stdout.write(`${plainLine(line)}\n`);
  const failures: string[] = [];
  let found = 0;
  for (const { shell, file } of targets) {
    const split = splitOf(file);
    if (undo && !split.added) continue;
    found++;
    try {
      say(`${undo ? remove(file, split) : add(file, shell, split)} ${file}`);
    } catch (error) {
      failures.push(`${file} (${errorCode(error)})`);
    }
    for (const caution of undo ? [] : cautions(file, split))
      process.stderr.write(`agency-hold: ${plainLine(caution)}\n`);
  }
  if (failures.length > 0)
    throw new Failure(
      `cannot change ${failures.join(', ')}; make it writable, or edit it yourself: \`agency-hold setup shell SHELL --print\` shows the block`,
    );
  if (undo) say(found > 0 ? 'Shells that are open keep it until they end.' : 'No shell is set up.');
  else
    say(
      `In a new shell, these start supervised: ${HOST_NAMES.join(', ')}. \`agency-hold setup shell --undo\` removes this.`,
    );
}
