import type { Command } from 'commander';
import { HOST_NAMES } from '../../hosts/detect.ts';
import type { Check } from '../../hosts/doctor/check.ts';
import { EXIT } from '../../platform/failure.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { type JsonOption, type Line, paint, print, printJson } from '../../ui/output.ts';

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

export function declare(program: Command): void {
  program
    .command('doctor')
    .description('check that holds are enforced here, and check each installed host')
    .option('--json', 'print JSON')
    .action(doctor);

  program
    .command('setup')
    .description('make the lasting change that a host needs (only gemini needs one)')
    .argument('<HOST>', HOST_NAMES.join(', '))
    .option('--yes', 'do not ask')
    .option('--undo', 'remove the change')
    .action(async (host: string, options: { yes?: boolean; undo?: boolean }): Promise<void> => {
      await (await import('../../hosts/setup.ts')).setUp(host, options);
    });

  program
    .command('mcp')
    .description('serve the moves as tools to an MCP client, over stdio')
    .option('--only-inside', 'offer no tools to an agent that is not supervised')
    .action(async (options: { onlyInside?: boolean }): Promise<void> => {
      await (await import('../../hosts/mcp.ts')).serveMcp(options);
    });

  program
    .command('hook')
    .description("judge the tool call on stdin, as a host's pre-tool hook")
    .argument('<HOST>', HOST_NAMES.join(', '))
    .action(async (host: string): Promise<void> => {
      await (await import('../../hosts/hook.ts')).runHook(host);
    });
}
