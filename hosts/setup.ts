// `agency-hold setup HOST`: the lasting change that a host without a per-run route needs.

import { mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isatty } from 'node:tty';
import { locate } from '../client/locate.ts';
import { EXIT, errorCode, Failure } from '../platform/failure.ts';
import { plainBlock, plainLine } from '../platform/plain-text.ts';
import { isWithin, parentsOf } from '../platform/pure/paths.ts';
import { orElse } from '../platform/system/facts.ts';
import { askForWord } from '../wellness/typed-word.ts';
import { HOST_NAMES } from './detect.ts';
import { hostNamed } from './known-hosts.ts';
import { textIn } from './settings.ts';

function show(text: string): void {
  process.stdout.write(`${text}\n`);
}

function confirm(): void {
  if (!isatty(0)) throw new Failure('nothing was changed; to make this change, add --yes', EXIT.usage);
  if (!askForWord('Make this change? [y/N] ')?.match(/^y(es)?$/i)) throw new Failure('nothing was changed');
}

/** Our own folders go too, unless someone has put more into them. */
function remove(path: string, own: string): void {
  rmSync(path);
  for (const folder of parentsOf(path)) if (isWithin(folder, own)) orElse(undefined, () => rmdirSync(folder));
}

export async function setUp(host: string, { yes, undo }: { yes?: boolean; undo?: boolean }): Promise<void> {
  const known = hostNamed(host);
  if (!known) throw new Failure(`there is no host named '${host}'; use one of ${HOST_NAMES.join(', ')}`, EXIT.usage);
  const start = `\`agency-hold run -- ${host}\``;
  const setup = (await known.load()).setup?.(process.env);
  if (!setup) return show(`${host} needs no setup: ${start} adds everything, for that run only.`);
  if (locate().instance)
    throw new Failure('only a person can change the setup; run it outside the agent', EXIT.refused);

  const changes = Object.entries(setup.files).filter(([path, content]) =>
    undo ? textIn(path) !== undefined : textIn(path) !== content,
  );
  if (changes.length === 0) return show(undo ? `${host} is not set up.` : `${host} is set up already.`);
  for (const [path, content] of changes) {
    const verb = textIn(path) === undefined ? 'Create' : 'Replace';
    show(undo ? `Remove ${plainLine(path)}` : `${verb} ${plainLine(path)}\n  ${plainBlock(content.trimEnd(), '  ')}\n`);
  }
  if (!yes) confirm();
  for (const [path, content] of changes) {
    try {
      if (undo) remove(path, setup.folder);
      else {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, content);
      }
    } catch (error) {
      throw new Failure(`cannot change ${path} (${errorCode(error)}); make its folder writable, and run this again`);
    }
  }
  show(undo ? 'Removed.' : `Done. Start it with ${start}; \`agency-hold setup ${host} --undo\` removes this.`);
}
