import type { Command } from 'commander';

export function addHostsCommands(_program: Command): void {}
