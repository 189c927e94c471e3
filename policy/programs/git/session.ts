// What git says about a repository, asked once per decision, and what earlier commands of the line do to it.

import type { Minded } from '../../grammar/action.ts';
import type { Where } from '../../grammar/targets.ts';
import type { Environment, World } from '../../types.ts';

export interface GitFolders {
  /** The folder that its worktrees share, which names it. */
  shared: string;
  /** This worktree's own git folder, which has HEAD. */
  own: string;
  /** Where git works from: the top of the work tree, or a bare repository's folder. */
  top: string;
}

export type Head = { branch: string } | 'detached' | 'unknown';

export class GitSession {
  readonly world: World;
  /** False when no hold is about git, so that only its aliases matter. */
  readonly resolves: boolean;
  /** By a worktree's own folder: where earlier commands leave HEAD. */
  readonly heads = new Map<string, Head>();
  /** Refs that earlier commands create; `*` for any. */
  readonly created = new Set<string>();
  /** Branches that earlier commands create, or whose upstream they change. */
  readonly retracked = new Set<string>();
  /** The sections and subsections of the configuration that earlier commands may change; `*` for all. */
  readonly changedSections = new Set<string>();
  /** Whether earlier commands may move refs, or make repositories. */
  moved = false;
  /** Whether earlier commands may change the stashes, any file, or where the hooks are. */
  stashed = false;
  edited = false;
  hooksMoved = false;
  /** Without held files, nothing is asked about the work tree. */
  readonly minded: Minded;
  waitedMs = 0;
  readonly #answers = new Map<string, string | undefined>();

  constructor(world: World, minded: Minded = { actions: [], explains: true, roots: [], writes: false }) {
    this.world = world;
    this.minded = minded;
    this.resolves = minded.explains || minded.actions.length > 0;
  }

  /** Whether losing uncommitted work is held. */
  get mindsUncommitted(): boolean {
    return this.minded.actions.some(({ verb }) => verb === 'reset');
  }

  /** Whether adding certain files is held. */
  get mindsAdded(): boolean {
    return this.minded.actions.some(({ verb, targets }) => verb === 'add' && targets.path);
  }

  /** Whether a command is held only on some branch. */
  get mindsBranch(): boolean {
    return this.minded.actions.some(({ targets }) => targets.on);
  }

  ask(args: string[], cwd: string, env: Environment): string | undefined {
    const key = JSON.stringify([args, cwd, Object.entries(env).filter(([name]) => /^GIT_|HOME$/.test(name))]);
    if (!this.#answers.has(key)) {
      const start = performance.now();
      this.#answers.set(key, this.world.git(args, cwd, env));
      this.waitedMs += performance.now() - start;
    }
    return this.#answers.get(key);
  }

  mayHaveChanged(...sections: string[]): boolean {
    return ['*', 'include', 'includeif', ...sections].some((section) => this.changedSections.has(section));
  }

  noteWritten(path: string): void {
    this.edited = true;
    if (/(\.git\/(config|HEAD)|\.gitconfig|git\/config)$/.test(path)) this.changedSections.add('*');
  }
}

/** One call's view of its repository. Nothing is asked until it is needed. */
export class GitView implements Where {
  readonly session: GitSession;
  readonly world: World;
  /** Undefined when the text does not show which repository it is. */
  readonly cwd: string | undefined;
  readonly env: Environment;
  #config: Map<string, string[]> | undefined;
  #refs: Map<string, string> | undefined;

  constructor(session: GitSession, cwd: string | undefined, env: Environment) {
    this.session = session;
    this.world = session.world;
    this.cwd = cwd;
    this.env = env;
  }

  #ask(...args: string[]): string | undefined {
    return this.cwd === undefined ? undefined : this.session.ask(args, this.cwd, this.env);
  }

  get repository(): GitFolders | undefined {
    const answer = this.#ask('rev-parse', '--absolute-git-dir', '--git-common-dir', '--show-cdup');
    if (answer === undefined) return undefined;
    const [own = '', shared = '', up = ''] = answer.split('\n');
    const real = (path: string): string =>
      this.world.realPath(path.startsWith('/') ? path : `${this.cwd}/${path}`) ?? path;
    return { own, shared: real(shared), top: real(up) };
  }

  /** Whether the repository cannot be looked at now, though it may be there when the command runs. */
  get isUnknown(): boolean {
    if (this.cwd === undefined) return true;
    return !this.repository && (this.session.moved || !this.world.stat(this.cwd));
  }

  get config(): Map<string, string[]> {
    if (this.#config) return this.#config;
    this.#config = new Map();
    // Without a folder, the user's own settings and those of `-c` still count.
    const cwd = this.cwd !== undefined && this.world.stat(this.cwd) ? this.cwd : '/';
    for (const entry of this.session.ask(['config', '--list', '-z'], cwd, this.env)?.split('\0') ?? []) {
      const cut = entry.indexOf('\n');
      const [key, value] = cut < 0 ? [entry, 'true'] : [entry.slice(0, cut), entry.slice(cut + 1)];
      this.#config.set(key, [...(this.#config.get(key) ?? []), value]);
    }
    return this.#config;
  }

  setting(key: string): string | undefined {
    return this.config.get(key)?.at(-1);
  }

  pushUrls(remote: string | undefined): string[] {
    return this.config.get(`remote.${remote}.pushurl`) ?? this.config.get(`remote.${remote}.url`) ?? [];
  }

  isEnabled(key: string): boolean {
    return !/^(false|no|off|0|never|)$/i.test(this.setting(key) ?? 'false');
  }

  /** Full names, each with what it points to if it is symbolic. */
  get refs(): Map<string, string> {
    if (this.#refs) return this.#refs;
    const lines = this.#ask('for-each-ref', '--format=%(refname) %(symref)')?.split('\n').filter(Boolean) ?? [];
    const pairs = lines.map((line) => line.split(' ') as [string, string]);
    this.#refs = new Map([...[...this.session.created].map((ref): [string, string] => [ref, '']), ...pairs]);
    return this.#refs;
  }

  /** The ref of a remote's branch of this name. */
  onRemote(name: string): string | undefined {
    return [...this.refs.keys()].find((ref) => ref.replace(/^refs\/remotes\/[^/]+\//, '') === name);
  }

  get annotatedTags(): string[] {
    const lines = this.#ask('for-each-ref', '--format=%(objecttype) %(refname)', 'refs/tags')?.split('\n') ?? [];
    const created = [...this.session.created].filter((ref) => ref.startsWith('refs/tags/'));
    return [...lines.flatMap((line) => /^tag (.*)/.exec(line)?.[1] ?? []), ...created];
  }

  get head(): Head {
    const own = this.repository?.own;
    if (own === undefined) return this.isUnknown ? 'unknown' : 'detached';
    const moved = this.session.heads.get(own);
    if (moved) return moved;
    const ref = this.#ask('symbolic-ref', '-q', 'HEAD')?.trim();
    return ref === undefined ? 'detached' : { branch: ref.replace(/^refs\/heads\//, '') };
  }

  /** The ref that a short name or an expression such as `@{u}` means. */
  fullName(name: string): string | undefined {
    if (name.includes('@{')) return this.#revParse('--symbolic-full-name', name);
    const { refs } = this;
    const full = ['', 'refs/', 'refs/tags/', 'refs/heads/', 'refs/remotes/']
      .map((start) => start + name)
      .find((ref) => refs.has(ref));
    return full === undefined ? undefined : refs.get(full) || full;
  }

  commit(revision: string): string | undefined {
    return this.#revParse('--verify', `${revision}^{commit}`);
  }

  mergeBase(one: string, other: string): string | undefined {
    return this.#ask('merge-base', one, other)?.trim();
  }

  /** The paths that a query lists, from the top of the work tree. Undefined when git cannot say. */
  paths([query = '', ...args]: string[], pathspecs: string[]): string[] | undefined {
    const names = query === 'ls-files' ? ['--full-name'] : ['--name-only', '--no-renames', '--no-relative'];
    const listed = this.#ask(query, '-z', ...names, ...args, '--', ...(pathspecs.length > 0 ? pathspecs : [':/']));
    return listed?.split('\0').filter(Boolean);
  }

  /** The same, for a query about changes, which an earlier command of the line may make or undo. */
  changes(query: string[], pathspecs: string[]): string[] | undefined {
    return this.session.moved || this.session.stashed ? undefined : this.paths(query, pathspecs);
  }

  staged(pathspecs: string[]): string[] | undefined {
    const head = this.commit('HEAD');
    return this.changes(head === undefined ? ['ls-files'] : ['diff-index', '--cached', head], pathspecs);
  }

  uncommitted(pathspecs: string[]): string[] | undefined {
    const [staged, modified] = [this.staged(pathspecs), this.changes(['ls-files', '--modified'], pathspecs)];
    return staged && modified && [...staged, ...modified];
  }

  #revParse(option: string, revision: string): string | undefined {
    // `:path` would read the index, which may start a file monitor.
    return /^[-:]/.test(revision) ? undefined : this.#ask('rev-parse', '-q', option, revision)?.trim() || undefined;
  }
}
