// Joining and leaving, and the link of each project that is joined.
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { callHub } from '../../client/hub/http.ts';
import type { Params } from '../../client/protocol.ts';
import type { Author } from '../../model/records.ts';
import { errorCode, Failure, factsOf, failureFrom, isFailure } from '../../platform/failure.ts';
import { quoteArgv } from '../../platform/pure/quote.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Core } from '../core.ts';
import { within } from '../pace.ts';
import { originOf } from '../project.ts';
import { brief } from '../words/phrases.ts';
import type { Credentials, Keys } from './keys.ts';
import { Link } from './link.ts';
import { isOwnHub, ownName, projectName, readInvitation } from './names.ts';
import { adoptNetwork, changedNetwork, type Shell } from './network.ts';
import { askHub, type People } from './people.ts';
import { Rows } from './rows.ts';

const FIRST_PATIENCE_MS = 15_000;
const LEAVE_PATIENCE_MS = 3000;

export const REVOKED_RUNNER =
  'the hub has revoked this runner; set AGENCY_HOLD_HUB to a new invitation from `agency-hold hub invite --machine NAME --reusable`';

const admits = (projects: string[], name: string): boolean => projects.includes('*') || projects.includes(name);

export class Members {
  readonly #core: Core;
  readonly #keys: Keys;
  readonly #people: People;
  readonly #links = new Map<string, Link>();
  /** By hub, the request under way that gives a copied state folder its own key. */
  readonly #separations = new Map<string, Promise<void>>();
  /** The name of each project that has not joined, and the origin that it was made from. */
  readonly #outsiders = new Map<string, { origin: string; name: string | undefined }>();

  constructor(core: Core, keys: Keys, people: People) {
    this.#core = core;
    this.#keys = keys;
    this.#people = people;
    for (const project of core.ledger.state.team.members.keys()) this.linkOf(project);
    for (const link of this.links) link.connect();
  }

  get links(): Link[] {
    return [...this.#links.values()];
  }

  linkOf(project: string): Link | undefined {
    const member = this.#core.ledger.state.team.members.get(project);
    if (!member) return undefined;
    const { hub, name } = member;
    const key = `${hub} ${name}`;
    const link =
      this.#links.get(key) ??
      new Link(new Rows(this.#core, hub, name), this.#keys, this.#people, () => this.#credentials(hub));
    this.#links.set(key, link);
    return link;
  }

  async join(project: string, { url: given, as, all, ...shell }: Params<'hubJoin'>, by: Author): Promise<void> {
    const { url, secret } = readInvitation(given, 'that');
    const member = this.#memberAt(project, url);
    const isOwn = !all && isOwnHub(this.#core.ledger.state, url);
    const name = as ?? member?.name ?? (await projectName(project)) ?? (isOwn ? ownName(project) : undefined);
    if (as !== undefined && !/^(?!\*$)[^\s\p{C}]{1,200}$/u.test(as))
      throw new Failure('--as takes a name of up to 200 characters with no spaces, such as acme/app', 'usage');
    if (member && member.name !== name)
      throw new Failure(`this project has joined as ${member.name}; run \`agency-hold hub leave\` first`, 'usage');
    if (name === undefined && !all)
      throw new Failure('this project has no remote `origin` to name it by; give it a name with --as NAME', 'usage');
    if (await adoptNetwork(this.#keys, url, shell)) this.#reconnect(url);
    const projects = await this.#admit(url, secret);
    if (all) {
      this.#core.ledger.commit({ kind: 'hub-join', hub: url, by });
      for (const each of this.#projectsInUse()) await this.joinIfDue(each, { isInUse: true });
    }
    if (name !== undefined && admits(projects, name))
      await this.#enter(project, url, name, by).catchUp(FIRST_PATIENCE_MS);
    else if (!all) {
      const problem = `this machine is invited to ${brief(projects.join(', '))}, and not to ${name}`;
      throw new Failure(
        `${problem}; join again with one of those as --as NAME, or ask for another invitation`,
        'refused',
      );
    }
  }

  /** Joins with the secret `AGENCY_HOLD_HUB`. Throws unless the project has had the hub's holds, now or before. */
  async joinAsRunner(project: string, given: string, shell: Shell, by: () => Author): Promise<void> {
    const { members } = this.#core.ledger.state.team;
    try {
      const { url, secret } = readInvitation(given, 'it');
      const member = members.get(project);
      await this.#takeRunnersNetwork(url, shell, by);
      if (member?.hasReached && !(await this.#takesSecret(project, url, secret))) return;
      const author = by();
      const origin = await projectName(project);
      const projects = await this.#admit(url, secret).catch((error: unknown) => {
        // While the hub is away, a runner goes on with the holds that it has, whichever secret it is given.
        const isAway = isFailure(error) && errorCode(error.cause) === 'unreachable';
        if (!(isAway && member?.hasReached && member.hub === url) || this.#keys.at(url).isRevoked) throw error;
      });
      if (!projects) return;
      if (member && member.hub !== url) await this.leave(project, author);
      // A runner has no --as, so an invitation to one project names it.
      const [only, other] = projects.filter((each) => each !== '*');
      const name =
        members.get(project)?.name ?? (origin && admits(projects, origin) ? origin : other ? undefined : only);
      if (name === undefined) {
        const problem = origin
          ? `the invitation is not for ${origin}`
          : 'this project has no remote `origin` to name it by';
        throw new Failure(`${problem}; make one for it with \`agency-hold hub invite --project NAME\``, 'usage');
      }
      const link = this.#enter(project, url, name, author);
      await link.catchUp(FIRST_PATIENCE_MS);
      if (!members.get(project)?.hasReached) throw new Failure(link.problem ?? 'the hub does not answer');
    } catch (error) {
      if (!isFailure(error)) throw error;
      const message = `nothing ran, because this runner lacks its team's holds (AGENCY_HOLD_HUB): ${error.message}`;
      throw failureFrom({ ...factsOf(error), message });
    }
  }

  /** A runner goes by each job's variables. A person's own machine keeps its way, whatever is in its environment. */
  async #takeRunnersNetwork(url: string, shell: Shell, by: () => Author): Promise<void> {
    const { key, isRunner } = this.#keys.at(url);
    const network = (isRunner || !key) && (await changedNetwork(this.#keys, url, shell));
    if (!network || !orElse(undefined, by)) return;
    this.#keys.change(url, { network });
    this.#reconnect(url);
  }

  #reconnect(hub: string): void {
    for (const link of this.links) if (link.rows.hub === hub) link.connect();
  }

  /** Comes before `unjoinedWarnings`. git is asked once for each origin of a project. */
  async learnName(project: string): Promise<void> {
    const origin = this.#links.size > 0 && !this.linkOf(project) && originOf(project);
    if (!origin) this.#outsiders.delete(project);
    else if (this.#outsiders.get(project)?.origin !== origin)
      this.#outsiders.set(project, { origin, name: await projectName(project) });
  }

  /** For a clone that has not joined, of a project that has. */
  unjoinedWarnings(project: string): string[] {
    const own = this.linkOf(project) ? undefined : this.#outsiders.get(project);
    const isSame = ({ rows }: Link): boolean =>
      rows.name === own?.name || rows.clones.some((clone) => originOf(clone) === own?.origin);
    const rows = own && this.links.find(isSame)?.rows;
    if (!rows) return [];
    const as = rows.name === own.name ? [] : ['--as', rows.name];
    const join = quoteArgv(['agency-hold', 'hub', 'join', rows.hub, ...as]);
    return [
      `another clone of this project has joined a hub, but this one neither has the team's holds nor shares its own; run \`${join}\``,
    ];
  }

  /** Whether a project that has had its hub's holds joins again with this secret. */
  async #takesSecret(project: string, url: string, secret: string | undefined): Promise<boolean> {
    const link = this.linkOf(project) as Link;
    await link.catchUp();
    const { isRunner, isRevoked, invitations = [] } = this.#keys.at(link.rows.hub);
    // A person's own machine keeps its hub and its name, whatever is in its environment.
    if (!isRunner) this.#memberAt(project, url);
    const isNew = secret !== undefined && !invitations.includes(hash('sha256', secret));
    if (isNew && (isRunner || isRevoked)) return true;
    if (isRevoked) throw new Failure(REVOKED_RUNNER);
    return false;
  }

  /**
   * After `hub join --all`, a project joins when it is first used. One with no origin has no name that another machine
   * shares, so it joins only a hub on this machine, and only once it has an instance or a hold.
   */
  async joinIfDue(project: string, { isInUse = false } = {}): Promise<void> {
    const { team } = this.#core.ledger.state;
    const { all } = team;
    if (!all || team.members.has(project) || all.except.includes(project)) return;
    const isOwn = isInUse && isOwnHub(this.#core.ledger.state, all.hub);
    const name = (originOf(project) && (await projectName(project))) || (isOwn ? ownName(project) : undefined);
    if (name !== undefined && !team.members.has(project) && admits(this.#keys.at(all.hub).projects ?? ['*'], name))
      this.#enter(project, all.hub, name, all.by);
  }

  /** Gives a warning if the hub could not be told. */
  async leave(project: string, by: Author): Promise<string[]> {
    const link = this.linkOf(project);
    if (!link) return [];
    const { hub, name } = link.rows;
    const isSent = await link.flush(LEAVE_PATIENCE_MS);
    const as = link.connection?.as;
    this.#core.ledger.commit({ kind: 'hub-leave', project, by });
    if (link.rows.clones.length > 0) return [];
    link.close();
    this.#links.delete(`${hub} ${name}`);
    const telling = as && askHub(as, 'POST /v1/leave', { project: name });
    const isTold = telling && (await within(LEAVE_PATIENCE_MS, telling).catch(() => false));
    return isSent && isTold
      ? []
      : [`the hub was out of reach, so it lacks what was queued for ${name}, and still counts this machine`];
  }

  #projectsInUse(): string[] {
    const { ledger, fleet } = this.#core;
    const { openHolds, openMoves, moves } = ledger.state;
    const projects = [
      ...[...openHolds].flatMap(([project, ids]) => (ids.size > 0 ? project : [])),
      ...[...openMoves].flatMap((id) => moves.get(id)?.made.project ?? []),
      ...fleet.all.map(({ where }) => where.project),
    ];
    return [...new Set(projects)].filter((project) => isAbsolute(project) && existsSync(project));
  }

  #memberAt(project: string, url: string): { name: string; hasReached?: boolean } | undefined {
    const member = this.#core.ledger.state.team.members.get(project);
    if (!member || member.hub === url) return member;
    throw new Failure(`this project has joined the hub at ${member.hub}; run \`agency-hold hub leave\` first`, 'usage');
  }

  /** A copied state folder first becomes a machine of its own, so that neither copy speaks for the other. */
  async #credentials(hub: string): Promise<Credentials> {
    if (this.#keys.at(hub).isCopy && !this.#separations.has(hub)) {
      const separation = this.#separate(hub).finally(() => this.#separations.delete(hub));
      this.#separations.set(hub, separation);
    }
    await this.#separations.get(hub);
    return this.#keys.credentials(hub);
  }

  async #separate(hub: string): Promise<void> {
    const shared = this.#keys.credentials(hub);
    const links = this.links.filter(({ rows }) => rows.hub === hub);
    for (const link of links) link.connection?.fail(new Failure('this machine is taking a new key'));
    await this.#keys.register(hub, async (as) => {
      const { name } = await callHub(shared, 'POST /v1/separate', as);
      const change = `so it is now the machine ${brief(name)} at ${hub}; its original is counted until it is revoked`;
      this.#core.ledger.fault(`this state folder is a copy, or was restored from one, ${change}`);
      return { machine: name, sentBefore: this.#sentTo(hub) };
    });
  }

  #sentTo(hub: string): Record<string, number> {
    return Object.fromEntries(this.links.flatMap(({ rows, sent }) => (rows.hub === hub ? [[rows.name, sent]] : [])));
  }

  /** Gives the projects that the machine may join. */
  async #admit(url: string, invitation: string | undefined): Promise<string[]> {
    await this.#separations.get(url)?.catch(() => {});
    const { isCopy, invitations = [] } = this.#keys.at(url);
    if (invitation !== undefined)
      await this.#keys.register(url, async (as) => {
        const address = this.#keys.address(url);
        const { name, projects, isRunner } = await askHub(address, 'POST /v1/join', { invitation, ...as });
        const used = [...new Set([...invitations, hash('sha256', invitation)])];
        const ofCopy = isCopy && { sentBefore: this.#sentTo(url) };
        return { machine: name, projects, isRunner, invitations: used, ...ofCopy };
      });
    const projects = this.#keys.at(url).projects;
    if (projects) return projects;
    throw new Failure(`${url} has not admitted this machine; give a whole invitation, with the part after #`, 'usage');
  }

  #enter(project: string, hub: string, name: string, by: Author): Link {
    const { ledger, fleet, binding } = this.#core;
    const isNew = !ledger.state.team.members.has(project);
    if (isNew) ledger.commit({ kind: 'hub-join', project, hub, name, by, mark: binding.projects.newMark(project) });
    const link = this.linkOf(project) as Link;
    for (const { where } of isNew ? fleet.inProject(project) : []) ledger.note({ kind: 'hub-share', ...where });
    if (isNew || !link.connection) link.connect();
    return link;
  }
}
