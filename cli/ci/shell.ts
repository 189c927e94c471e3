import { statSync, writeSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import type { Verdict } from '../../client/views.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { isProgram } from '../../platform/files.ts';
import { distFile } from '../../platform/paths.ts';
import { shellWord } from '../shell-words.ts';
import { annotationsOf, describeFindings } from './findings.ts';
import { readScript } from './input.ts';
import { Judge } from './judge.ts';
import { readShellCall, type ShellCall } from './shell-arguments.ts';

const LAUNCHER_FD = 3;
const SHELLS = ['bash', 'sh', 'dash', 'ash'];
const REFUSALS = {
  held: 'refused, and nothing ran. Only a person can release a hold, so rephrasing will not help.',
  opaque:
    'refused, and nothing ran: the text does not show whether it does something held. Spell the command out, or add --gate to have each program judged as it starts.',
};

function findProgram(name: string): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), '/bin'];
  return (name.includes('/') ? [name] : folders.map((folder) => join(folder, name))).find(isProgram);
}

/** The words that go in front of the caller's. A script gets the flags that GitHub gives its steps. */
function shellCommand({ inline, gate }: ShellCall): string[] {
  const wanted = process.env.AGENCY_HOLD_SHELL;
  const program = wanted ? findProgram(wanted) : (findProgram('bash') ?? findProgram('sh'));
  if (!program || !SHELLS.includes(basename(program))) {
    throw new Failure(
      `cannot use ${wanted || 'bash'} as the shell; set AGENCY_HOLD_SHELL to one of ${SHELLS.join(', ')}`,
    );
  }
  // Without --norc, bash reads ~/.bashrc when its input is a socket, which is what Node gives its children.
  const isBash = basename(program) === 'bash';
  const failFast = isBash ? ['--noprofile', '-e', '-o', 'pipefail'] : ['-e'];
  const supervisor = [process.execPath, distFile('agency-hold.cjs'), 'run', '--unattended', '--'];
  const flags = [...(isBash ? ['--norc'] : []), ...(inline ? [] : failFast)];
  return [...(gate ? supervisor : []), program, ...flags];
}

async function judgeCall(judge: Judge, { inline, operand, rest }: ShellCall): Promise<Verdict> {
  if (inline)
    return judge.text(rest.length === 0 ? operand : ['bash', '-c', operand, ...rest].map(shellWord).join(' '));
  if (statSync(operand, { throwIfNoEntry: false })?.isFile() === false || operand === '-') {
    throw new Failure(`${operand} is not a regular file, so it cannot be read twice; save the script to one`);
  }
  return judge.script(operand, await readScript(operand), rest);
}

export async function shell(words: string[]): Promise<void> {
  const call = readShellCall(words);
  const command = shellCommand(call);
  const question = { mode: call.gate ? 'gate' : 'step', base: call.base } as const;
  const verdict = await Judge.using(question, (judge) => judgeCall(judge, call));
  if (verdict.verdict === 'held' || (verdict.verdict === 'opaque' && !call.gate)) {
    const findings = annotationsOf(verdict) + describeFindings(verdict);
    process.stderr.write(`agency-hold: ${REFUSALS[verdict.verdict]}\n${findings}`);
    process.exitCode = EXIT.refused;
    return;
  }
  // Bash takes long options only before short ones.
  const longOptions = Math.max(
    0,
    call.shellArguments.findIndex((word) => !/^--./.test(word)),
  );
  const firstShort = command.indexOf('-e');
  command.splice(firstShort < 0 ? command.length : firstShort, 0, ...call.shellArguments.splice(0, longOptions));
  if (!call.forLauncher) return (await import('./stand-in-for.ts')).standInFor([...command, ...call.shellArguments]);
  // The launcher passes on its own copy of the arguments, whose bytes Node has not decoded.
  const ours = words.length - call.shellArguments.length - 1;
  writeSync(LAUNCHER_FD, `shift ${ours}; exec ${command.map(shellWord).join(' ')} "$@"`);
  process.exitCode = 0;
}
