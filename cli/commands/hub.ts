// Holds and moves across machines: running a hub, joining one, and signing in.

import { text as readAll } from 'node:stream/consumers';
import type { Command } from 'commander';
import { callerContext } from '../../client/connection.ts';
import { LIMITS } from '../../client/hub/limits.ts';
import type { Params, Results } from '../../client/protocol.ts';
import { Failure } from '../../platform/failure.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { count } from '../../platform/pure/text.ts';
import { claimText, hubLines } from '../../ui/hub.ts';
import { type JsonOption, type Line, paint, print, printAs, tell } from '../../ui/output.ts';
import { parseDuration } from '../../ui/times.ts';
import { field, localTime, spaced } from '../../ui/words.ts';
import { declareBackups } from '../hub/backup.ts';
import { askLine } from '../hub/prompt.ts';
import { serveHub, untilSignalled } from '../hub/serve.ts';
import { collect, JSON_FLAG } from '../options.ts';
import { askHere, printOutcome, withDaemon } from '../session.ts';

interface InviteOptions extends JsonOption, Pick<Params<'hubInvite'>, 'role' | 'reusable'> {
  person?: string;
  machine?: string;
  project?: string[];
}

async function serve(options: { database?: string }): Promise<void> {
  const database = options.database ?? (process.env.AGENCY_HOLD_DATABASE || undefined);
  const signalled = untilSignalled();
  const hub = await serveHub({ ...options, database, log: (message) => void tell(`the hub ${message}`) });
  await print([`The hub is at ${hub.url}. Invite people and machines with \`agency-hold hub invite\`.`]);
  await signalled;
  await hub.close();
}

async function invite({ person, machine, role, reusable, project: projects, json }: InviteOptions): Promise<void> {
  const name = person ?? machine;
  if (name === undefined) throw new Failure('say whom it is for, with --person NAME or --machine NAME', 'usage');
  const kind = person === undefined ? 'machine' : 'person';
  const invitation = await askHere('hubInvite', { kind, name, role, reusable, projects });
  await printAs({ json }, invitation, ({ url }) => [url]);
  if (invitation.restores)
    await tell(
      `${plainLine(invitation.name)} has an account, and this link replaces its passkeys and passphrase; for someone else, choose another name`,
    );
  if (json) return;
  const use = reusable
    ? 'give it to runners as the secret AGENCY_HOLD_HUB'
    : `it works once, with \`agency-hold hub ${kind === 'person' ? 'login' : 'join'} URL\``;
  await tell(`${use}${invitation.expiresAt ? `, until ${localTime(invitation.expiresAt)}` : ''}`);
}

function statusLines({ hubs, all }: Results['hubStatus']): Line[] {
  return spaced([
    hubs.flatMap(({ problems }) => problems).map((problem) => ['Problem: ', paint('red', plainLine(problem))]),
    ...hubs.map((hub) => [...hubLines(hub), ...field('clones', hub.projects)]),
    all === undefined ? [] : [`Each project that has an origin joins ${plainLine(all)} when it is first used.`],
    hubs.length === 0 && all === undefined ? ['This project has joined no hub.'] : [],
  ]);
}

async function join(url: string, { as, all, json }: JsonOption & { as?: string; all?: boolean }): Promise<void> {
  const joined = await askHere('hubJoin', { url, as, all, env: callerContext().env });
  await printOutcome(joined, statusLines(joined), { json });
  if (joined.hubs.some(({ connected }) => !connected))
    throw new Failure("the project has joined, but lacks the team's holds until the hub answers", 'unconfirmed');
}

async function status(options: JsonOption & { all?: boolean }): Promise<void> {
  const result = await askHere('hubStatus', { all: options.all });
  await printOutcome(result, statusLines(result), options);
}

async function leave({ all }: { all?: boolean }): Promise<void> {
  const reply = await askHere('hubLeave', { all });
  const lines = reply.left.map((project) => `${plainLine(project)} has left its hub. What is held there stays held.`);
  await printOutcome(reply, lines.length > 0 ? lines : ['No project had joined a hub.']);
}

async function readPassphrase(isNew: boolean, fromStdin: boolean | undefined): Promise<string> {
  if (fromStdin) return (await readAll(process.stdin)).replace(/\r?\n$/, '');
  if (!process.stdin.isTTY)
    throw new Failure('there is no terminal to ask for the passphrase; use --passphrase-stdin', 'usage');
  if (!isNew) return askLine('Passphrase: ', true);
  const passphrase = await askLine(`Choose a passphrase of at least ${LIMITS.shortestPassphrase} characters: `, true);
  if (passphrase === (await askLine('The same again: ', true))) return passphrase;
  throw new Failure('the two passphrases differ; the invitation is unused, so try again', 'usage');
}

async function login(who: string | undefined, options: JsonOption & { passphraseStdin?: boolean }): Promise<void> {
  const passphrase = await readPassphrase(who !== undefined && /:\/\/.*#./.test(who), options.passphraseStdin);
  const signIn = await askHere('hubLogin', { who, passphrase, env: callerContext().env });
  await printAs(options, signIn, ({ name, url, until }) => [
    `${plainLine(name)} is signed in at ${plainLine(url)} until ${localTime(until)}. What you let go now, you let go for the team.`,
  ]);
}

async function logout(): Promise<void> {
  const { names } = await withDaemon((_, connection) => connection.request('hubLogout', {}));
  await print([names.length > 0 ? `${plainLine(names.join(', '))} is signed out.` : 'Nobody was signed in.']);
}

/** An agent can make a claim with its machine's key, so a person at a terminal sees them first. */
async function chooseClaims(): Promise<string[] | undefined> {
  const [hub] = (await askHere('hubStatus', {})).hubs;
  if (!hub?.signedIn || hub.claims.length === 0) return undefined;
  await print(field('claims', hub.claims.map(claimText)));
  if (/^y/i.test(await askLine('Let these go for the whole team? [y/N] '))) return hub.claims.map(({ id }) => id);
  throw new Failure('nothing was confirmed');
}

async function confirm(given: string[], options: JsonOption): Promise<void> {
  const ids = given.length > 0 ? given : process.stdin.isTTY && !options.json ? await chooseClaims() : undefined;
  const result = await askHere('hubConfirm', { ids });
  const lines = result.confirmed.map((claim) => `Confirmed ${plainLine(claimText(claim))}`);
  await printOutcome(result, lines.length > 0 ? lines : ['There is no claim to confirm.'], options);
}

async function revoke(name: string, options: JsonOption): Promise<void> {
  await printAs(options, await askHere('hubRevoke', { name }), ({ people, machines, invitations }) => [
    `Revoked ${plainLine([...people, ...machines, ...(invitations > 0 ? [count(invitations, 'open invitation')] : [])].join(', '))}.`,
  ]);
}

async function prune(options: JsonOption & { olderThan: string; project?: string }): Promise<void> {
  const olderThanMs = parseDuration('--older-than', options.olderThan);
  const pruned = await askHere('hubPrune', { olderThanMs, project: options.project });
  await printAs(options, pruned, ({ before, projects }) => [
    ...projects.map(
      ({ name, events, instances }) =>
        `${plainLine(name)}: deleted ${count(events, 'event')} and ${count(instances, 'ended instance')} from before ${localTime(before)}.`,
    ),
    projects.length > 0
      ? 'Every hold and move stays as it stands, and what is open keeps its history.'
      : 'The hub has no project of which you are an admin.',
  ]);
}

export function declare(program: Command): void {
  const hub = program.command('hub').description("Share holds and moves with a team's other machines");
  hub
    .command('serve')
    .description('Run a hub, in the foreground')
    .option('--listen <host:port>', 'Listen at this address (default: 127.0.0.1:7420)')
    .option('--url <url>', 'Give this as the address by which others reach the hub')
    .option('--database <url>', 'Use this PostgreSQL, not the embedded one (default: $AGENCY_HOLD_DATABASE)')
    .option('--tls-cert <file>', 'Serve TLS with this PEM certificate')
    .option('--tls-key <file>', 'Use this private key for the certificate')
    .option('--behind-proxy', 'Leave TLS to a proxy in front of the hub')
    .action(serve);
  declareBackups(hub);
  hub
    .command('invite')
    .description("Make an invitation; run it at the hub's state folder, or signed in as an admin")
    .addOption(
      hub
        .createOption('--person <name>', 'Invite a person, who signs in with the invitation')
        .conflicts(['machine', 'reusable']),
    )
    .option('--machine <name>', 'Invite a machine, which joins with the invitation')
    .addOption(
      hub
        .createOption('--role <role>', 'Give the person this role (default: member)')
        .choices(['viewer', 'member', 'admin'])
        .conflicts('machine'),
    )
    .option('--reusable', 'Let any number of runners join with it, as AGENCY_HOLD_HUB')
    .option('--project <name>', 'Invite only to this project, by its name at the hub (repeatable)', collect)
    .option(...JSON_FLAG)
    .action(invite);
  hub
    .command('join')
    .description('Share this project with a hub')
    .argument('<url>', "A machine's invitation, or the address of a hub that has admitted this machine")
    .addOption(
      hub.createOption('--as <name>', 'Give the project this name at the hub (default: its origin)').conflicts('all'),
    )
    .option('--all', 'Share every project that has an origin, when it is first used')
    .option(...JSON_FLAG)
    .action(join);
  hub
    .command('leave')
    .description('Stop sharing this project; its holds stay')
    .option('--all', 'Apply to every project')
    .action(leave);
  hub
    .command('status')
    .description('Say whether the hub is in reach, what is queued, and what is claimed')
    .option('--all', 'Apply to every project')
    .option(...JSON_FLAG)
    .action(status);
  hub
    .command('login')
    .description('Sign in for 15 minutes, to release, answer, resume and unlock for the whole team')
    .argument('[invitation | name]', 'An invitation sets the passphrase. The default is whoever signed in last')
    .option('--passphrase-stdin', 'Read the passphrase from standard input')
    .option(...JSON_FLAG)
    .action(login);
  hub.command('logout').description('End the sign-in').action(logout);
  hub
    .command('confirm')
    .description('Release or end for the whole team what was let go on one machine, or what a restored hub forgot')
    .argument('[id...]', 'Only these claims')
    .option(...JSON_FLAG)
    .action(confirm);
  hub
    .command('revoke')
    .description('Shut a person or a machine out, and end its open invitations')
    .argument('<name>')
    .option(...JSON_FLAG)
    .action(revoke);
  hub
    .command('prune')
    .description(
      "Delete the hub's history of finished things; run it at the hub's state folder, or signed in as an admin",
    )
    .requiredOption('--older-than <duration>', 'Delete what is older than this, such as 90d')
    .option('--project <name>', 'Prune only this project, by its name at the hub (default: all where you are an admin)')
    .option(...JSON_FLAG)
    .action(prune);
}
