// The secret files that git ignores, and the production hosts that the project's settings name.
import { existsSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { git, isFile, listFiles, namesIn, type Repository, textOf } from './repository.ts';

/** Folders of dependencies and of what tools make. Their certificates and sample keys are nobody's secret. */
export const DEPENDENCY_FOLDERS = ['node_modules', '.venv', 'venv', 'site-packages', 'vendor'];
const MADE_BY_TOOLS = new RegExp(
  `(?:^|/)(?:${DEPENDENCY_FOLDERS.join('|').replaceAll('.', '\\.')}|target|build|dist|out|tmp|coverage|deps|_build|Pods|testdata|fixtures?|__pycache__|\\.(?:next|nuxt|tox|nox|cache|gradle|yarn|terraform))/`,
);
const ENV_FILE = /^(?:\.env(?:[._-].+)?|.+\.env|\.envrc|\.dev\.vars)$/;
const SECRET_FILE =
  /\.(?:key|p8|p12|pfx|jks|tfvars)$|^id_(?:rsa|ecdsa|ed25519)$|^\.?(?:secrets?|credentials)$|(?:^|[._-])(?:secrets?|credentials|service[-_]?account(?:[-_]?key)?)(?:[._-].*)?\.(?:json|ya?ml|toml|ini|txt|properties)$/i;
const TEMPLATE = /(?:^|[._-])(?:example|sample|template|tmpl|dist|defaults?|schema)(?:$|\.)/i;
export const ENV_TEMPLATE = /(?:^|\/)\.env(?:\.\w+)?\.(?:example|sample|template|dist)$/;
/** Test runners read these, also when they are started without the project's scripts. */
const FOR_TESTS = /(?:^|[._-])test(?:ing)?(?:$|\.)/;
const SECRET_FOLDER = /(?:^|\/)\.?(?:secrets?|credentials)\/$/;
/** More of one kind in one folder become a glob. */
const MOST_ALIKE = 4;

function isSecret(root: string, file: string): boolean {
  const name = basename(file);
  if (TEMPLATE.test(name) || FOR_TESTS.test(name) || MADE_BY_TOOLS.test(file)) return false;
  if (name.endsWith('.pem')) return !!textOf(join(root, file))?.includes('PRIVATE KEY-----');
  return (ENV_FILE.test(name) || SECRET_FILE.test(name)) && isFile(join(root, file));
}

function withGlobs(files: string[]): string[] {
  const globOf = (file: string): string => join(dirname(file), `*${extname(file)}`);
  const counts = new Map<string, number>();
  for (const file of files)
    if (/\.(?:key|p8|p12|pfx|jks)$/.test(file)) counts.set(globOf(file), (counts.get(globOf(file)) ?? 0) + 1);
  return [...new Set(files.map((file) => ((counts.get(globOf(file)) ?? 0) > MOST_ALIKE ? globOf(file) : file)))];
}

/** The ignored secrets that are there, and the `.env` files that a template asks for. A folder ends in a slash. */
export async function secretFiles({ root, hasGit, files }: Repository): Promise<string[]> {
  if (!hasGit) return files.filter((file) => isSecret(root, file));
  const ignored = await listFiles(root, '--others', '--ignored', '--exclude-standard', '--directory');
  const folders = ignored.filter((path) => path.endsWith('/') && !MADE_BY_TOOLS.test(path));
  const whole = folders.filter((folder) => SECRET_FOLDER.test(folder));
  const inFolders = folders.flatMap((folder) => namesIn(join(root, folder)).map((name) => folder + name));
  const found = [...new Set([...ignored, ...inFolders])].filter(
    (file) => !whole.some((folder) => file.startsWith(folder)) && isSecret(root, file),
  );
  const awaited = files
    .filter((file) => ENV_TEMPLATE.test(file))
    .map((file) => file.slice(0, -extname(file).length))
    .filter((file) => !MADE_BY_TOOLS.test(file) && /^\w|^\.env/.test(file) && !existsSync(join(root, file)));
  const answer = awaited.length > 0 ? await git(root, 'check-ignore', '--', ...awaited) : undefined;
  const toCome = awaited.filter((file) => answer?.split('\n').includes(file));
  return [...whole, ...withGlobs([...new Set([...found, ...toCome])].sort())];
}

const PRODUCTION = /(?:^|[._/-])prod(?:uction)?(?:$|[._/-])/i;
const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*[=:][ \t]*["']?([^\s"']+)/gm;
const HOST = /^(?:[a-z\d][a-z\d-]*\.)+(?:[a-z]{2,}|\d{1,3})(?::\d{1,5})?(?=$|[/?,])/i;
const NO_SERVER = /^(?:127\.|0\.0\.0\.0)|(?:\.localhost|\.internal\.docker|docker\.internal)(?::|$)/;

/** Each with the file that names it. Only a host's name and port leave this function, never the rest of a value. */
export function productionHosts({ root, files }: Repository, secrets: string[]): Map<string, string> {
  const hosts = new Map<string, string>();
  const isSettings = (file: string): boolean =>
    ENV_FILE.test(basename(file)) ? !TEMPLATE.test(basename(file)) : /\.ya?ml$/.test(file) && PRODUCTION.test(file);
  for (const file of new Set([...secrets, ...files].filter(isSettings)))
    for (const [, name, value] of textOf(join(root, file))?.matchAll(ASSIGNMENT) ?? []) {
      if (!name || !value || /secret|token|pass|key|webhook|dsn/i.test(name)) continue;
      const isAddress = value.includes('://') || /host(?:name)?$/i.test(name);
      // A password may have any character, so the host is what follows the last `@`.
      const host = isAddress ? HOST.exec(value.replace(/^.*@|^[\w+:]+:\/\//, ''))?.[0] : undefined;
      if (!host || NO_SERVER.test(host) || hosts.has(host)) continue;
      // A web service in a production file is often everyone's, as a model's API is.
      const isOwn = PRODUCTION.test(name) || PRODUCTION.test(host.replace(/:\d+$/, ''));
      if (isOwn || (PRODUCTION.test(file) && !value.startsWith('http'))) hosts.set(host, file);
    }
  return hosts;
}
