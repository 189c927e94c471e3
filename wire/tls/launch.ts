// The variables that add an instance's authority to what each of the agent's programs already trusts.

import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { errorCode, messageOf } from '../../platform/failure.ts';
import { getOrMake } from '../../platform/pure/memo.ts';
import { orElse } from '../../platform/system/facts.ts';
import { type Authority, hashedFileName, newKeys, type Signer, type Store, signerCertificate } from './authority.ts';

type Variables = Record<string, string>;

/** Debian, Alpine and Arch; Fedora, old and new; SUSE; others. */
const SYSTEM_FILES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const SYSTEM_FOLDER = '/etc/ssl/certs';
/** Their programs look in a hashed folder as well as in the file. */
const WITH_FOLDERS = ['SSL_CERT_FILE', 'NIX_SSL_CERT_FILE', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'];
/** Each of these would override a program's own settings, so it is changed only where the user has set it. */
const ONLY_IF_SET = [
  'NIX_SSL_CERT_FILE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'AWS_CA_BUNDLE',
  'PIP_CERT',
  'HTTPLIB2_CA_CERTS',
  'GRPC_DEFAULT_SSL_ROOTS_FILE_PATH',
  'CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE',
  'CARGO_HTTP_CAINFO',
  'DENO_CERT',
  'npm_config_cafile',
  'NPM_CONFIG_CAFILE',
];

const settingsFolder = (env: Variables): string => env.XDG_CONFIG_HOME || `${env.HOME}/.config`;

const isSetIn = (setting: RegExp, ...files: (string | undefined)[]): boolean =>
  files.some((file) => file && existsSync(file) && orElse(false, () => setting.test(readFileSync(file, 'utf8'))));

/** REQUESTS_CA_BUNDLE would override these. */
function pipHasOwnRoots(env: Variables, system?: string): boolean {
  const files = ['/etc/pip.conf', `${env.HOME}/.pip/pip.conf`, `${settingsFolder(env)}/pip/pip.conf`];
  return env.PIP_CERT ? env.PIP_CERT !== system : isSetIn(/^cert\s*[=:]/m, env.PIP_CONFIG_FILE, ...files);
}

/** GIT_SSL_CAPATH would override these. */
function gitHasOwnFolder(env: Variables): boolean {
  const files = ['/etc/gitconfig', `${env.HOME}/.gitconfig`, `${settingsFolder(env)}/git/config`];
  return !!env.GIT_SSL_CAPATH || isSetIn(/^\s*sslCAPath\b/im, env.GIT_CONFIG_GLOBAL, ...files);
}

/** For each variable to set, the file that its programs would trust without us. */
function trustedFiles(env: Variables, readsHttp: boolean, system?: string): Record<string, string | undefined> {
  // In Python's requests the variable overrides a session's own `verify`, so nobody gets it who holds nothing over HTTP.
  const isForRequests = readsHttp && !env.CURL_CA_BUNDLE && !pipHasOwnRoots(env, system);
  return {
    ...Object.fromEntries(ONLY_IF_SET.map((name) => [name, env[name]])),
    SSL_CERT_FILE: env.SSL_CERT_FILE ?? system,
    REQUESTS_CA_BUNDLE: env.REQUESTS_CA_BUNDLE || (isForRequests ? system : undefined),
    PGSSLROOTCERT: env.PGSSLROOTCERT === 'system' ? undefined : env.PGSSLROOTCERT || `${env.HOME}/.postgresql/root.crt`,
  };
}

/** A user may keep a key in one file with the roots, and a copy must not show it to others. */
function withoutKeys(file: Buffer): Buffer {
  if (!file.includes('PRIVATE KEY')) return file;
  const key = /-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----/gs;
  return Buffer.from(file.toString('latin1').replace(key, ''), 'latin1');
}

/** Root's programs keep their variables when they become another user, who may not look into the state folder. */
function makeFolder(wanted: string): string {
  const folder = process.getuid?.() === 0 ? orElse(wanted, () => mkdtempSync('/run/agency-hold-roots-')) : wanted;
  mkdirSync(join(folder, 'hashed'), { recursive: true, mode: 0o700 });
  for (const each of [folder, join(folder, 'hashed')]) chmodSync(each, 0o755);
  return folder;
}

interface Root extends Signer {
  certificate: string;
}

function newRoot(): Root {
  const signer = { name: `agency-hold ${randomUUID().slice(0, 13)}`, keys: newKeys() };
  return { ...signer, certificate: signerCertificate(signer) };
}

const spareRoots: Root[] = [];

/** Makes the roots that a usual launch needs, so that it can be done while the launch waits for the daemon. */
export function prepareRoots(): void {
  const USUAL = 3;
  while (spareRoots.length < USUAL) spareRoots.push(newRoot());
}

interface Trusting {
  env: Variables;
  authority: Authority;
}

/**
 * Writes bundles of certificates, as a rule into `wanted`, until `remove`. If they cannot be written, the agent's programs
 * trust what they did, so those whose TLS must be read cannot connect, and `warning` says so.
 */
export function trustNewAuthority(
  env: Variables,
  cwd: string,
  wanted: string,
  readsHttp: boolean,
): Trusting & { remove(): void; warning?: string } {
  let folder = wanted;
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  try {
    folder = makeFolder(wanted);
    return { ...writeBundles(env, cwd, folder, readsHttp), remove };
  } catch (error) {
    orElse(undefined, remove);
    const cause = errorCode(error) ?? messageOf(error);
    const warning = `cannot write ${folder} (${cause}), so TLS connections that a hold concerns will fail in this run`;
    return { env, authority: [], remove() {}, warning };
  }
}

/** A variable whose file cannot be read is left to fail as it would. */
function writeBundles(env: Variables, cwd: string, folder: string, readsHttp: boolean): Trusting {
  const roots = new Map<string, Root & { store: Store }>();
  const rootFor = (store: Store): Root =>
    getOrMake(roots, JSON.stringify(store), () => ({ ...(spareRoots.pop() ?? newRoot()), store }));
  const bundles = new Map<string, string>();
  const bundleOf = (given: string | undefined, more: Store[]): string | undefined => {
    const file = given && resolve(cwd, given);
    const key = JSON.stringify([file, more]);
    if (bundles.has(key)) return bundles.get(key);
    const theirs = file ? orElse(undefined, () => readFileSync(file)) : Buffer.alloc(0);
    if (theirs === undefined) return undefined;
    const ours = [...(file ? [{ file }] : []), ...more].map((store) => rootFor(store).certificate);
    const path = join(folder, `${bundles.size}.pem`);
    writeFileSync(path, Buffer.concat([withoutKeys(theirs), Buffer.from(`\n${ours.join('')}`)]));
    chmodSync(path, 0o644);
    bundles.set(key, path);
    return path;
  };

  const hashed = { folders: (env.SSL_CERT_DIR ?? SYSTEM_FOLDER).split(':').map((each) => resolve(cwd, each)) };
  const system = SYSTEM_FILES.find(existsSync);
  const changed: Record<string, string | undefined> = {};
  for (const [name, file] of Object.entries(trustedFiles(env, readsHttp, system)))
    if (file) changed[name] = bundleOf(file, WITH_FOLDERS.includes(name) ? [hashed] : []);
  changed.NODE_EXTRA_CA_CERTS = bundleOf(env.NODE_EXTRA_CA_CERTS, [{ builtIn: 'node' }]);
  // GIT_SSL_CAINFO would override `http.sslCAInfo`. A folder adds to it, and stands in for the system's folder.
  const forGit = !env.GIT_SSL_CAINFO && !gitHasOwnFolder(env) && system && bundleOf(system, []);
  if (forGit) {
    changed.GIT_SSL_CAPATH = join(folder, 'hashed');
    symlinkSync(forGit, join(changed.GIT_SSL_CAPATH, hashedFileName(rootFor({ file: system }).name)));
  }
  // Debian's git uses GnuTLS, which finds a root only for the last two signers of a chain.
  const gitFile = env.GIT_SSL_CAINFO ? resolve(cwd, env.GIT_SSL_CAINFO) : system;
  const isGits = (store: Store): boolean => store === hashed || ('file' in store && store.file === gitFile);
  const authority = [...roots.values()].map(({ name, keys, store }) => ({ name, keys, store }));
  authority.sort((one, other) => Number(isGits(one.store)) - Number(isGits(other.store)));
  // SCRAM's channel binding fails through any relay. `require` stays, and fails closed.
  if ((env.PGCHANNELBINDING ?? 'prefer') === 'prefer') changed.PGCHANNELBINDING = 'disable';

  const set = Object.entries(changed).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return { env: { ...env, ...Object.fromEntries(set) }, authority };
}
