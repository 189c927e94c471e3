// A hub for one person: embedded, on localhost, with this machine joined.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { hostname, userInfo } from 'node:os';
import { join } from 'node:path';
import { renderUnicodeCompact } from 'uqr';
import { ask } from '../../client/connection.ts';
import { locate } from '../../client/locate.ts';
import type { RunningHub } from '../../hub/server/serve.ts';
import { errorCode, Failure } from '../../platform/failure.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { parentsOf } from '../../platform/pure/paths.ts';
import { shellWord } from '../../platform/pure/quote.ts';
import { orElse } from '../../platform/system/facts.ts';
import { print, tell, tellAll, write } from '../../ui/output.ts';
import { serveHub, untilSignalled } from './serve.ts';

/** No project is there, so a request is about the machine. */
const cwd = '/';

/** `address` is on loopback whatever `--url` says, so that a tunnel can change or close. */
async function joinMachine(address: string): Promise<void> {
  const file = join(locate().home, 'hub', 'web-address');
  const earlier = orElse(address, () => readFileSync(file, 'utf8'));
  const { hubs, all } = await ask('hubStatus', { cwd, all: true });
  if (all !== undefined && all !== address && all !== earlier) {
    const fix = 'open that address in a browser, or first run `agency-hold hub leave --all`';
    throw new Failure(`this machine shares its projects with the hub at ${plainLine(all)}; ${fix}`, 'refused');
  }
  const name = hostname().slice(0, 64);
  if (earlier !== address) {
    // A machine has one key for each address, and the old one would be counted as out of reach for good.
    await ask('hubRevoke', { cwd, name }).catch((error: unknown) => {
      if (errorCode(error) !== 'not-found') throw error;
    });
  }
  const own = hubs.filter(({ url }) => url === address);
  if (all !== address || own.length === 0 || own.some(({ connected }) => !connected)) {
    const { url } = await ask('hubInvite', { cwd, kind: 'machine', name });
    const moving = hubs
      .filter((each) => each.url === earlier && earlier !== address)
      .flatMap(({ projects }) => projects);
    for (const project of moving) await ask('hubLeave', { cwd: project });
    await tellAll((await ask('hubJoin', { cwd, url: address + url.slice(url.indexOf('/join#')), all: true })).warnings);
  }
  writeFileSync(file, address);
  for (const { url, projects } of hubs.filter(({ url }) => url !== address && url !== earlier))
    await tell(`${plainLine(projects.join(', '))} stays with the hub at ${plainLine(url)}, and is shown there`);
}

/** Other projects join when they are first used. The repository in which `web` starts is there from the start. */
async function joinRepository(address: string): Promise<void> {
  const here = orElse(cwd, () => process.cwd());
  if (![here, ...parentsOf(here)].some((folder) => existsSync(join(folder, '.git')))) return;
  if ((await ask('hubStatus', { cwd: here })).hubs.length > 0) return;
  await tellAll((await ask('hubJoin', { cwd: here, url: address })).warnings);
}

/** Its blocks are the light parts, so on a terminal the colours are fixed. */
function qrCode(text: string): string {
  const rows = renderUnicodeCompact(text, { border: 4 }).split('\n');
  return rows.map((row) => (process.stdout.isTTY ? `\x1b[97;40m${row}\x1b[0m\n` : `${row}\n`)).join('');
}

async function invitePerson(hub: RunningHub): Promise<void> {
  const [admin] = await hub.admins();
  const name = admin ?? orElse('me', () => userInfo().username);
  const link = admin ? hub.url : (await ask('hubInvite', { cwd, kind: 'person', name, role: 'admin' })).url;
  const { protocol, hostname: site } = new URL(hub.url);
  const isHttps = protocol === 'https:';
  await print([
    admin ? 'Your inbox is at' : 'Open this link to set up your sign-in. It works once; show it to no agent.',
  ]);
  // Never wrapped, so that it can be clicked and copied.
  await write(`\n  ${link}\n\n${isHttps ? `${qrCode(link)}\n` : ''}`);
  const byAddress = isIP(site.replace(/^\[|\]$/g, '')) ? ' Here you sign in with a passphrase.' : '';
  await print([
    `Passkeys need localhost or an HTTPS name, never an IP address, and work only at the name where they were made.${byAddress}`,
    isHttps
      ? `Your tunnel or proxy must lead to ${hub.localUrl}.`
      : 'For a phone, put a tunnel or proxy in front, and give its address as --url https://….',
    ...(admin
      ? [
          `If you lose your sign-in, run this in another terminal: agency-hold hub invite --person ${plainLine(shellWord(name))}`,
        ]
      : []),
    'Ctrl-C ends it.',
  ]);
}

export async function web(options: { listen?: string; url?: string }): Promise<void> {
  if (options.listen !== undefined && !/^\s*(127\.[\d.]+|localhost|\[::1\]):/.test(options.listen)) {
    const fix = 'for other devices, put a tunnel or proxy in front and give --url, or use `agency-hold hub serve`';
    throw new Failure(`--listen takes HOST:PORT on loopback, such as 127.0.0.1:7420; ${fix}`, 'usage');
  }
  const signalled = untilSignalled();
  const hub = await serveHub({ ...options, log: (message) => void tell(`the hub ${message}`) });
  try {
    const address = options.url === undefined ? hub.url : hub.localUrl.replace('127.0.0.1', 'localhost');
    await joinMachine(address);
    await joinRepository(address);
    await invitePerson(hub);
    await signalled;
  } finally {
    await hub.close();
  }
  await tell(
    'what is held stays held, and news is queued for the next `agency-hold web`; `agency-hold hub leave --all` ends that',
  );
}
