#!/usr/bin/env node
// An old Node must be able to parse this file, so it imports nothing and uses no recent syntax.
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);

if (major > 20 || (major === 20 && minor >= 19)) {
  import('./main.ts').then((loaded) => loaded.main(process.argv.slice(2))).catch(cannotLoad);
} else {
  giveUp(`needs Node 20.19 or later, and this is ${process.versions.node}; install a newer Node`);
}

function cannotLoad(error: unknown): void {
  giveUp(`cannot load its own files (${String(error).split('\n')[0]}); reinstall agency-hold`);
}

/** 2, because 1 would mean "held" to a caller of `check`, and "go ahead" to a host's hook. */
function giveUp(message: string): void {
  process.stderr.write(`agency-hold: ${message}\n`);
  process.exitCode = 2;
}
