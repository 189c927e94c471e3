import type { Command } from 'commander';

export function addCoreCommands(_program: Command): void {}
