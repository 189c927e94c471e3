import type { Command } from 'commander';

export function declare(program: Command): void {
  program
    .command('web')
    .description("Serve this machine's inbox to a browser or a phone, in the foreground")
    .option('--listen <host:port>', 'Listen at this loopback address (default: 127.0.0.1:7420)')
    .option('--url <url>', 'Answer at this https:// address of a tunnel or proxy, and print a QR code for a phone')
    .action(async (options) => (await import('../hub/web.ts')).web(options));
}
