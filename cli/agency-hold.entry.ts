#!/usr/bin/env node
import { Command } from 'commander';
import { EXIT, isFailure, messageOf } from '../daemon/failure.ts';
import { VERSION } from '../daemon/paths.ts';
import { addCiCommands } from './commands/ci.ts';
import { addCoreCommands } from './commands/core.ts';
import { addHostsCommands } from './commands/hosts.ts';
import { addRunCommands } from './commands/run.ts';

const program = new Command('agency-hold').version(VERSION).enablePositionalOptions();
for (const add of [addRunCommands, addCoreCommands, addCiCommands, addHostsCommands]) add(program);

program.parseAsync().catch((error: unknown) => {
  process.stderr.write(`agency-hold: ${messageOf(error)}\n`);
  process.exitCode = isFailure(error) ? error.exit : EXIT.failed;
});
