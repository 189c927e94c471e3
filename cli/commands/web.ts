import type { Command } from 'commander';

export function declare(program: Command): void {
  program
    .command('web')
    .description("Serve this machine's inbox to a browser or a phone, in the foreground")
    .option('--listen <host:port>', 'Where it listens, on loopback (default: 127.0.0.1:7420)')
    .option('--url <url>', 'The https:// address of a tunnel or proxy that leads to it; prints a QR code for a phone')
    .action(async (options) => (await import('../hub/web.ts')).web(options));
}
