import { EXIT, errorCode, Failure, isFailure, messageOf } from '../platform/failure.ts';
import { plainLine } from '../platform/plain-text.ts';
import { say } from '../ui/say.ts';
import { shortcut } from './shortcut.ts';

/** For these, the exit codes 0 and 1 are verdicts, which no failure may pass for. */
const JUDGING_COMMANDS = /^(check|explain|shell)$/;

function describe(error: unknown): string {
  if (isFailure(error)) return error.message;
  const [cause] = messageOf(error).split('\n');
  if (errorCode(error) === 'MODULE_NOT_FOUND') return messageOf(error);
  return `unexpected error (${cause}); run \`agency-hold doctor\` to check the installation`;
}

/** The command that is meant when none is named. npm and make call their shell as `SHELL [-e…] -c TEXT`. */
function withCommand(args: string[]): [command: string, ...rest: string[]] {
  const [first, ...rest] = args;
  if (first === undefined) return ['inbox', '--interactive'];
  if (first === '--json') return ['inbox', ...args];
  const isShellCall = first !== '-h' && /^-[a-z]+$/.test(first) && args.some((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
  return isShellCall ? ['shell', ...args] : [first, ...rest];
}

/** Sets the exit code and lets the process end by itself, so that no output is cut. */
export async function main(given: string[]): Promise<void> {
  const args = withCommand(given);
  const failureExit = JUDGING_COMMANDS.test(args[0]) ? EXIT.usage : undefined;
  // It stands until the command has its verdict.
  process.exitCode = failureExit;
  const report = (error: unknown): void => {
    if (isFailure(error) && error.exit === EXIT.refused) say(error.message.replaceAll('\n  ', '\n'));
    else say(plainLine(describe(error)));
    process.exitCode = failureExit ?? (isFailure(error) ? error.exit : EXIT.failed);
  };
  const crash = (error: unknown): never => {
    report(error);
    process.exit();
  };
  process.on('uncaughtException', crash);
  // These two hand their streams on, and merely touching them here would make them non-blocking.
  if (args[0] !== 'run' && args[0] !== 'shell') {
    process.stderr.on('error', () => {});
    process.stdout.on('error', (error) => {
      if (errorCode(error) === 'EPIPE' && !failureExit) process.exit();
      crash(new Failure(`cannot write its output (${messageOf(error)}); send it somewhere else`));
    });
  }
  try {
    await (shortcut(args) ?? (await import('./program.ts')).runProgram(args));
  } catch (error) {
    report(error);
  }
}
