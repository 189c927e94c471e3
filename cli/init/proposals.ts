// The holds that `init` proposes for a project, and why.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { claudeRules } from '../../hosts/deny-rules/claude.ts';
import { codexRules } from '../../hosts/deny-rules/codex.ts';
import { geminiRules } from '../../hosts/deny-rules/gemini.ts';
import { opencodeRules } from '../../hosts/deny-rules/opencode.ts';
import type { HoldSpec } from '../../model/hold.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { shellWord } from '../../platform/pure/quote.ts';
import {
  commands,
  excepting,
  GIT_BRINGS_FILES,
  GIT_WITH_REMOTES,
  stopsAllWork,
  withWorkExcepted,
} from './exceptions.ts';
import { type OwnCommands, ownCommands } from './own-commands.ts';
import { defaultBranch, openRepository, type Repository } from './repository.ts';
import { productionHosts, secretFiles } from './secrets.ts';

export interface Proposal {
  hold: HoldSpec;
  /** It becomes the hold's reason. */
  why: string;
  ticked: boolean;
  /** For a host's deny rule: its file. */
  source?: string;
}

/** A deny rule that is not taken over. Without `rule`, it is about the whole file. */
export interface Untaken {
  source: string;
  rule?: string;
  problem: string;
}

const RULE_READERS = { 'Claude Code': claudeRules, Codex: codexRules, Gemini: geminiRules, opencode: opencodeRules };

const CI_FILES = [
  ...['.github/workflows', '.github/actions', '.gitlab-ci.yml', '.circleci', '.buildkite', '.travis.yml'],
  ...[
    'Jenkinsfile',
    'azure-pipelines.yml',
    'bitbucket-pipelines.yml',
    '.drone.yml',
    '.woodpecker',
    '.forgejo/workflows',
  ],
];
/** Each with the commands whose credentials it has. */
const CREDENTIAL_FOLDERS: Record<string, string[]> = {
  '.ssh': ['ssh', 'ssh-keygen', ...GIT_WITH_REMOTES],
  '.gnupg': ['gpg'],
  '.aws': ['aws'],
  '.azure': ['az'],
  '.config/gcloud': ['gcloud', 'gsutil'],
  '.config/gh': ['gh'],
  '.kube': ['kubectl', 'helm'],
  '.docker': ['docker'],
};

function shown(file: string, { root }: Repository): string {
  if (isWithin(file, root)) return relative(root, file);
  return isWithin(file, homedir()) ? `~/${relative(homedir(), file)}` : file;
}

async function fromDenyRules(repository: Repository, own: OwnCommands, untaken: Untaken[]): Promise<Proposal[]> {
  const proposals: Proposal[] = [];
  for (const [host, read] of Object.entries(RULE_READERS))
    for (const { file, ...rule } of read(repository.root, process.env)) {
      const source = shown(file, repository);
      if (!('hold' in rule)) untaken.push({ source, ...rule });
      else if (stopsAllWork(rule.hold, repository))
        untaken.push({
          source,
          rule: rule.hold.value,
          problem: 'as a hold it would stop all work; hold a narrower path',
        });
      else {
        const hold = await withWorkExcepted(rule.hold, repository, own);
        proposals.push({ hold, why: `A deny rule of ${host}, in ${source}`, ticked: true, source });
      }
    }
  return proposals;
}

function group(why: string, ticked: boolean, holds: HoldSpec[]): Proposal[] {
  return holds.map((hold) => ({ hold, why, ticked }));
}

async function aboutDefaultBranch(repository: Repository): Promise<Proposal[]> {
  const { branch, remotes } = repository.hasGit ? await defaultBranch(repository) : { remotes: [], branch: undefined };
  if (branch === undefined) return [];
  // In a hold's name, a word in capitals stands for any word unless it is quoted.
  const name = /^[^a-z]+$/.test(branch) ? `'${branch}'` : shellWord(branch);
  const pushes = (option: string): string[] =>
    (remotes.length > 0 ? remotes.map(shellWord) : ['<remote>']).map((remote) => `git push ${option}${remote} ${name}`);
  const losses = [...pushes('--force '), ...pushes('--delete '), `git branch -D ${name}`];
  return [
    ...group(`Rewriting or deleting ${branch}, the default branch, loses history`, true, commands(losses)),
    ...group(`A push to ${branch}, the default branch, skips review`, false, commands(pushes(''))),
  ];
}

function aboutTheMachine(repository: Repository): Proposal[] {
  const ci = CI_FILES.filter((path) => existsSync(join(repository.root, path))).map((value) =>
    excepting({ kind: 'path', value }, commands(GIT_BRINGS_FILES)),
  );
  const credentials = Object.entries(CREDENTIAL_FOLDERS)
    .filter(([folder]) => existsSync(join(homedir(), folder)))
    .map(([folder, own]) => excepting({ kind: 'read', value: `~/${folder}` }, commands(own)));
  return [
    ...group("CI files run with the project's secrets; git may still bring changes to them", false, ci),
    ...group('Your credentials; the programs that they belong to may still read them', false, credentials),
    ...group('Writing outside this worktree, but for what hosts, caches and git need', false, [
      { kind: 'path', value: '/', except: [{ kind: 'path', value: '.' }] },
    ]),
  ];
}

/** The ticked ones come first. Their names are to be read at `root`. */
export async function propose(
  root: string,
): Promise<{ proposals: Proposal[]; untaken: Untaken[]; everyday: string[] }> {
  const repository = await openRepository(root);
  const own = ownCommands(repository);
  const untaken: Untaken[] = [];
  const [rules, branch, secrets] = await Promise.all([
    fromDenyRules(repository, own, untaken),
    aboutDefaultBranch(repository),
    secretFiles(repository),
  ]);
  const reads = secrets.map((path) =>
    excepting({ kind: 'read', value: path.replace(/\/$/, '') }, commands([...own.everyday, ...own.envLoaders])),
  );
  const all = [
    ...rules,
    ...branch,
    ...group('Secrets, which should not reach a model', true, reads),
    ...[...own.shipping].flatMap(([value, file]) =>
      group(`Publishes or deploys, going by ${file}`, false, [{ kind: 'command', value }]),
    ),
    ...[...productionHosts(repository, secrets)].flatMap(([value, file]) =>
      group(`A production host, going by ${file}`, false, [{ kind: 'host', value }]),
    ),
    ...aboutTheMachine(repository),
  ].sort((a, b) => Number(b.ticked) - Number(a.ticked));
  const names = new Set<string>();
  const isFirst = ({ hold }: Proposal): boolean => names.size < names.add(`${hold.kind} ${hold.value}`).size;
  return { proposals: all.filter(isFirst), untaken, everyday: own.everyday };
}
