// A real project on disk, and `decide` called on it directly.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { loadParser } from '../../parser/load.ts';
import { examine } from '../../policy/examine.ts';
import { compileHold } from '../../policy/holds/compile-hold.ts';
import { createHoldSet } from '../../policy/match/hold-set.ts';
import { findProgram } from '../../policy/match/program-files.ts';
import { copyInto } from '../support/templates.ts';
import { rememberingWorld } from './remembering.ts';

await loadParser();

/** Call it inside a test. `setUp` is shell text that runs in the project. Change it only with `sh`, `attempt` or `write`. */
export function createProject(setUp = '') {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'ah-policy-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const [cwd, home, bin] = ['app', 'home', 'bin'].map((name) => join(root, name));
  copyInto(join(inject('templates'), 'policy'), root);
  const env = { HOME: home, PATH: `${bin}:${dirname(process.execPath)}:/usr/bin:/bin` };
  const { world, forget } = rememberingWorld();

  function attempt(text) {
    forget();
    return spawnSync('bash', ['-c', text], { cwd, env, encoding: 'utf8' });
  }

  function sh(text) {
    const { status, stdout, stderr } = attempt(text);
    if (status !== 0) throw new Error(`${text}: ${stderr}`);
    return stdout.trim();
  }

  function write(path, content, mode = 0o755) {
    forget();
    fs.mkdirSync(dirname(join(cwd, path)), { recursive: true });
    fs.writeFileSync(join(cwd, path), content, { mode });
  }

  const compile = (spec) =>
    compileHold(typeof spec === 'string' ? { kind: 'command', value: spec } : spec, { cwd, root: cwd, env }, world, []);

  /** A hold is a command's text or a spec. Their ids are h0, h1, … */
  const hold = (...specs) => holding(specs.map(compile));

  function holding(all) {
    const holds = all.map((compiled, index) => ({ id: `h${index}`, compiled }));
    const set = createHoldSet(holds, world, []);
    const ask = (subject, options) =>
      examine(subject, set, world, { deadline: performance.now() + 60_000, ...options });
    const text = (line, mode = 'check', options = {}) => ask({ layer: 'text', text: line, cwd, env, mode }, options);
    return {
      holds,
      set,
      ask,
      text,
      exec(argv, more = {}, options = {}) {
        const path = more.path ?? findProgram(argv[0], cwd, env.PATH, world);
        return ask({ layer: 'exec', path, file: world.realPath(path), argv, cwd, env, ...more }, options);
      },
      file: (operation, path) => ask({ layer: 'file', operation, path: join(cwd, path) }).verdict,
      /** The lines whose verdict is not the one that they are listed under. */
      misjudged: (expected, mode = 'check', options = {}) =>
        Object.entries(expected).flatMap(([wanted, lines]) =>
          lines.flatMap((line) => {
            const { verdict, matches, doubts } = text(line, mode, options);
            const got = matches.length > 0 && !matches.some(({ certain }) => certain) ? 'unknownFact' : verdict;
            return got === wanted
              ? []
              : [`${line} => ${got}, not ${wanted} ${matches[0]?.why ?? doubts[0]?.reason ?? ''}`];
          }),
        ),
    };
  }

  if (setUp) sh(`set -e\n${setUp}`);
  return { root, cwd, env, world, sh, attempt, write, compile, hold, holding };
}
