// `hub backup` and `hub restore`. A backup is a dump under gzip, whose checksum shows one that is cut short or damaged.
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer, get, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { errorCode, Failure, isFailure, messageOf } from '../../platform/failure.ts';
import { syncPath } from '../../platform/files.ts';
import { linesOf } from '../../platform/lines.ts';
import { AccountCopy } from '../store/account-copy.ts';
import type { Database } from '../store/database.ts';
import { dump, load, migrationOf } from '../store/dump.ts';
import { accountsFileOf, dataFolderIn, explain, lockFolder, openDatabase, type StoreOptions } from '../store/open.ts';
import { hashOf, newSecret } from '../store/secrets.ts';
import type { Db } from '../store/tables.ts';

/** Tells `hub backup` how to reach a running embedded hub. Whoever can read it can read the database's files too. */
const DOOR_FILE = 'backup-door.json';

async function using(database: Database, work: (db: Db) => Promise<void>): Promise<void> {
  try {
    await database.listen({ signal() {}, lost() {}, async found() {} });
    await work(database.db);
  } finally {
    await database.close();
  }
}

async function writeDump(db: Db, file: string): Promise<void> {
  const gzip = createGzip();
  const written = pipeline(gzip, fs.createWriteStream(file, { mode: 0o600 }));
  const write = async (lines: string): Promise<void> => {
    if (gzip.destroyed) await written;
    if (!gzip.write(lines)) await once(gzip, 'drain');
  };
  await Promise.all([written, dump(db, write).finally(() => gzip.end())]);
}

/** Only the process that has the embedded database open can read it, so that one makes the backups. Returns how to stop. */
export async function offerBackups(db: Db, folder: string): Promise<() => void> {
  const token = newSecret();
  const spool = join(folder, 'backup.new');
  let turn = Promise.resolve();
  // The dump goes through a file, so that a slow reader does not keep the database's one connection.
  async function send(response: ServerResponse): Promise<void> {
    try {
      await writeDump(db, spool);
      pipeline(fs.createReadStream(spool, { fd: fs.openSync(spool, 'r') }), response).catch(() => {});
    } catch (error) {
      response.writeHead(500).end(messageOf(error));
    }
    await fs.promises.unlink(spool).catch(() => {});
  }
  const server = createServer(({ headers }, response) => {
    if (hashOf(String(headers.authorization)) === hashOf(token)) turn = turn.then(() => send(response));
    else response.writeHead(401).end('the token is wrong');
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address() as AddressInfo;
  fs.writeFileSync(join(folder, DOOR_FILE), JSON.stringify({ port, token }), { mode: 0o600 });
  return () => {
    server.close().closeAllConnections();
    fs.rmSync(join(folder, DOOR_FILE), { force: true });
  };
}

async function askRunningHub(folder: string, file: string): Promise<void> {
  let response: IncomingMessage;
  try {
    const { port, token } = JSON.parse(fs.readFileSync(join(folder, DOOR_FILE), 'utf8'));
    [response] = await once(
      get({ host: '127.0.0.1', port, headers: { authorization: token }, agent: false }),
      'response',
    );
  } catch (error) {
    throw new Failure(`the hub that uses ${folder} does not answer (${errorCode(error)}); try again, or stop it first`);
  }
  if (response.statusCode !== 200) throw new Error(await text(response));
  await pipeline(response, fs.createWriteStream(file, { mode: 0o600 }));
}

function isRunning(folder: string): boolean {
  if (!fs.existsSync(dataFolderIn(folder)))
    throw new Failure(`${folder} has no hub's database; set AGENCY_HOLD_HOME as for the hub, or give --database`);
  const lock = lockFolder(folder);
  if (lock !== undefined) fs.closeSync(lock);
  return lock === undefined;
}

/** `file` appears only when it is whole. */
export async function backUp(options: StoreOptions, file: string): Promise<void> {
  if (fs.existsSync(file)) throw new Failure(`${file} exists, and a backup replaces nothing; give a new name`, 'usage');
  const draft = `${file}.${process.pid}.new`;
  try {
    fs.writeFileSync(draft, '', { mode: 0o600, flag: 'wx' });
  } catch (error) {
    throw new Failure(`cannot write ${file} (${errorCode(error)}); name a file in a folder that you can write to`);
  }
  try {
    if (options.database === undefined && isRunning(options.folder)) await askRunningHub(options.folder, draft);
    else await using(await openDatabase(options), (db) => writeDump(db, draft));
    syncPath(draft);
    fs.renameSync(draft, file);
    syncPath(dirname(file));
  } catch (error) {
    fs.rmSync(draft, { force: true });
    if (errorCode(error) === 'ENOSPC')
      throw new Failure(`there is no room for ${file}; free some, or use another disk`);
    throw explain('no backup was made', error, options);
  }
}

async function* linesIn(file: string, skipped = 0): AsyncGenerator<string> {
  const input = createGunzip();
  // An error of the file destroys `input`, and so is thrown by the loop.
  pipeline(fs.createReadStream(file), input).catch(() => {});
  let count = 0;
  for await (const line of linesOf(input)) if (count++ >= skipped) yield line;
}

/** Reads the whole file before any database is touched. Returns the version of its tables. */
async function check(file: string): Promise<string> {
  try {
    let migration: string | undefined;
    for await (const line of linesIn(file)) migration ??= migrationOf(line);
    if (migration !== undefined) return migration;
  } catch (error) {
    if (isFailure(error)) throw error;
    if ((error as NodeJS.ErrnoException).syscall)
      throw new Failure(`cannot read ${file} (${errorCode(error)}); give a file that \`agency-hold hub backup\` made`);
  }
  throw new Failure(
    `${file} is damaged, or \`agency-hold hub backup\` did not make it; nothing was changed, so try another`,
  );
}

const asideName = (path: string): string => `${path}.before-${new Date().toISOString().replaceAll(':', '')}`;

/**
 * Adds what this folder's copies of the accounts have learnt since the backup, so that the revoked stay out, also after
 * a move. A copy that shares no account with the backup is another hub's, and must not let its people in.
 */
async function catchUpAccounts(db: Db, options: StoreOptions): Promise<void> {
  const ids = new Set<string | undefined>();
  for (const table of ['people', 'machines', 'invitations'] as const)
    for (const { id } of await db.selectFrom(table).select('id').execute()) ids.add(id);
  const own = accountsFileOf(options);
  for (const name of fs.readdirSync(options.folder).filter((each) => /^accounts.*\.jsonl$/.test(each))) {
    const file = join(options.folder, name);
    const known = [...fs.readFileSync(file, 'utf8').matchAll(/"id":"([^"]+)"/g)];
    if (known.some(([, id]) => ids.has(id))) await new AccountCopy(db, file).merge();
    else if (file === own) fs.renameSync(file, asideName(file));
  }
}

/** Returns where the embedded database that it replaced is kept, if there was one. */
export async function restore(options: StoreOptions, file: string): Promise<string | undefined> {
  const migration = await check(file);
  const fill = async (db: Db): Promise<void> => {
    await load(db, migration, () => linesIn(file, 1));
    await catchUpAccounts(db, options);
  };
  try {
    if (options.database === undefined) return await replaceEmbedded(options.folder, fill);
    await using(await openDatabase(options), fill);
    return undefined;
  } catch (error) {
    throw explain('the backup was not restored', error, options);
  }
}

async function replaceEmbedded(folder: string, fill: (db: Db) => Promise<void>): Promise<string | undefined> {
  const lock = lockFolder(folder);
  if (lock === undefined) throw new Failure(`a hub is using ${folder}; stop it first`);
  const data = dataFolderIn(folder);
  const draft = `${data}.restored`;
  try {
    fs.rmSync(draft, { recursive: true, force: true });
    await using(await (await import('../store/embedded.ts')).openEmbedded(draft), fill);
    const kept = fs.existsSync(data) ? asideName(data) : undefined;
    if (kept) fs.renameSync(data, kept);
    fs.renameSync(draft, data);
    syncPath(folder);
    return kept;
  } finally {
    fs.closeSync(lock);
  }
}
