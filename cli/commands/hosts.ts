import type { Command } from 'commander';
import { HOST_NAMES } from '../../hosts/detect.ts';
import type { Check } from '../../hosts/doctor/check.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { type JsonOption, type Line, paint, print, printJson } from '../../ui/output.ts';
import { JSON_FLAG } from '../options.ts';

const STYLES = { ok: 'green', warning: 'yellow', failed: 'red', skipped: 'dim' } as const;

function checkLines({ name, status, detail, fix }: Check): Line[] {
  const lead = `${status.padEnd(8)}${name.padEnd(10)}`;
  const lines: Line[] = [[lead.replace(status, paint(STYLES[status], status)), plainLine(detail)]];
  return fix ? [...lines, ['Fix: '.padStart(lead.length), plainLine(fix)]] : lines;
}

async function doctor({ json }: JsonOption): Promise<void> {
  const checks: Check[] = [];
  for await (const check of (await import('../../hosts/doctor/doctor.ts')).examine()) {
    checks.push(check);
    if (!json) await print(checkLines(check));
  }
  const ok = checks.every(({ status }) => status !== 'failed');
  if (json) await printJson({ ok, checks });
  if (!ok) process.exitCode = EXIT.failed;
}

async function setup(
  what: string,
  shell: string | undefined,
  options: { yes?: boolean; undo?: boolean; print?: boolean },
): Promise<void> {
  if (what === 'shell') return (await import('../../hosts/shell-setup/setup.ts')).setUpShell(shell, options);
  if (shell !== undefined || options.print)
    throw new Failure("--print and a shell's name go only with `setup shell`", EXIT.usage);
  await (await import('../../hosts/setup.ts')).setUp(what, options);
}

export function declare(program: Command): void {
  program
    .command('doctor')
    .description('Check that holds are enforced here, and check each installed host')
    .option(...JSON_FLAG)
    .action(doctor);

  program
    .command('setup')
    .description('Supervise agents whenever you type their names (shell), or prepare Gemini CLI (gemini)')
    .argument('<what>', `Either shell, or a host: ${HOST_NAMES.join(', ')}`)
    .argument('[shell]', 'With shell: only bash, zsh or fish, where the default is all that are installed')
    .option('--yes', 'Do not ask first; `setup shell` never asks')
    .option('--undo', 'Remove the change')
    .addOption(
      program
        .createOption('--print', 'With shell: print the block for your shell, and change nothing')
        .conflicts('undo'),
    )
    .action(setup);

  program
    .command('mcp')
    .description('Serve the moves as tools to an MCP client, over stdio')
    .option('--only-inside', 'Offer no tools to an agent that is not supervised')
    .action(async (options) => (await import('../../hosts/mcp.ts')).serveMcp(options));

  program
    .command('hook')
    .description("Judge the tool call on stdin, as a host's pre-tool hook")
    .argument('<host>', `One of ${HOST_NAMES.join(', ')}`)
    .addOption(program.createOption('--wake').hideHelp())
    .action(async (host: string, { wake }: { wake?: boolean }): Promise<void> => {
      const { runHook, runWakingHook } = await import('../../hosts/hook.ts');
      await (wake ? runWakingHook() : runHook(host));
    });
}
