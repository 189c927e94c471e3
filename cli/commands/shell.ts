// A CI step, checked and then run.

import { statSync, writeSync } from 'node:fs';
import { basename } from 'node:path';
import type { Command } from 'commander';
import { Checker } from '../../client/check.ts';
import { callerContext } from '../../client/connection.ts';
import type { Verdict } from '../../client/views.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { findProgram } from '../../platform/files.ts';
import { distFile } from '../../platform/paths.ts';
import { shellWord } from '../../platform/pure/quote.ts';
import { orElse } from '../../platform/system/facts.ts';
import { system } from '../../platform/system.ts';
import { tellAll } from '../../ui/output.ts';
import { say } from '../../ui/say.ts';
import { annotationsOf, describeFindings } from '../../ui/verdicts.ts';
import { readScript } from '../check/input.ts';
import { BASE_HELP } from '../options.ts';
import { withDaemon } from '../session.ts';
import { readShellCall, type ShellCall } from '../shell/arguments.ts';

const LAUNCHER_FD = 3;
const SHELLS = ['bash', 'sh', 'dash', 'ash'];
const REFUSALS = {
  held: 'refused, and nothing ran. Only a person can release a hold, so rephrasing will not help.',
  opaque:
    'refused, and nothing ran: the text does not show whether it does something held. Spell the command out, or on Linux add --gate to have each program judged as it starts.',
};

/** The words that go in front of the caller's. A script gets the flags that GitHub gives its steps. */
function shellCommand({ inline, gate, longOptions }: ShellCall): string[] {
  const wanted = process.env.AGENCY_HOLD_SHELL;
  const path = [process.env.PATH?.split(':'), '/bin'].flat().filter(Boolean).join(':');
  const find = (name: string): string | undefined => findProgram(name, path);
  const program = wanted ? find(wanted) : (find('bash') ?? find('sh'));
  if (!program || !SHELLS.includes(basename(program))) {
    throw new Failure(
      `cannot use ${wanted || 'bash'} as the shell; set AGENCY_HOLD_SHELL to one of ${SHELLS.join(', ')}`,
    );
  }
  // Without --norc, bash reads ~/.bashrc when its input is a socket, which is what Node gives its children.
  const quiet = inline ? ['--norc'] : ['--norc', '--noprofile'];
  const isBash = basename(program) === 'bash';
  const failFast = isBash ? ['-e', '-o', 'pipefail'] : ['-e'];
  const supervisor = [process.execPath, distFile('agency-hold.cjs'), 'run', '--unattended', '--as-step', '--'];
  // Bash takes long options only before short ones.
  const flags = [...(isBash ? quiet : []), ...longOptions, ...(inline ? [] : failFast)];
  return [...(gate ? supervisor : []), program, ...flags];
}

async function checkCall(checker: Checker, { inline, operand, rest }: ShellCall): Promise<Verdict> {
  if (inline)
    return checker.text(rest.length === 0 ? operand : ['bash', '-c', operand, ...rest].map(shellWord).join(' '));
  if (orElse(false, () => !statSync(operand).isFile()) || operand === '-') {
    throw new Failure(`${operand} is not a regular file, so it cannot be read twice; save the script to one`);
  }
  return checker.script(operand, await readScript(operand), rest);
}

async function shell(words: string[]): Promise<void> {
  const call = readShellCall(words);
  const command = shellCommand(call);
  // Where --gate gets only text mode, nothing would see what opaque text does.
  const isGated = call.gate && system.supportsGate;
  const question = { mode: isGated ? 'gate' : 'step', base: call.base } as const;
  const verdict = await withDaemon((_, connection) => {
    connection.onWait = say;
    return checkCall(new Checker(connection, { ...callerContext(), ...question }), call);
  });
  // Under --gate, `run` says the same.
  if (!call.gate) await tellAll(verdict.warnings ?? []);
  if (verdict.verdict === 'held' || (verdict.verdict === 'opaque' && !isGated)) {
    const findings = annotationsOf(verdict) + describeFindings(verdict);
    process.stderr.write(`agency-hold: ${REFUSALS[verdict.verdict]}\n${findings}`);
    process.exitCode = EXIT.refused;
    return;
  }
  if (!call.forLauncher)
    return (await import('../shell/as-parent.ts')).runAsParent([...command, ...call.shellArguments]);
  // The launcher passes on its own copy of the arguments, whose bytes Node has not decoded.
  const ours = words.length - call.shellArguments.length - 1;
  writeSync(LAUNCHER_FD, `shift ${ours}; exec ${command.map(shellWord).join(' ')} "$@"`);
  process.exitCode = 0;
}

export function declare(program: Command): void {
  // The shell's own options pass through in order, so `readShellCall` reads the whole line.
  program
    .command('shell')
    .summary('Check a CI step, make recipe or npm script, then run it in bash')
    .description('Check a script or -c text, then run it in bash. Exits 77 when it is refused, else as the shell does.')
    .usage('[--gate] [--base <ref>] [shell options] (<script> | -c <text>) [arguments...]')
    .argument('[arguments...]')
    .addHelpText(
      'after',
      `  --gate        Run under the kernel gate, where opaque text may run\n  --base <ref>  ${BASE_HELP}`,
    )
    .helpOption(false)
    .allowUnknownOption()
    .passThroughOptions()
    .action((words: string[], _options: object, command: Command) => {
      // Further on, --help is the script's own argument.
      if (words.length === 1 && /^(-h|--help)$/.test(words.join(''))) command.help();
      return shell(words);
    });
}
