// Proposing a project's first holds, and placing those that a person ticks.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { type CallerContext, callerContext } from '../../client/connection.ts';
import type { Placed, Preview } from '../../client/protocol.ts';
import { foldersUpFrom } from '../../hosts/settings.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { maskAll } from '../../platform/pure/secrets/mask.ts';
import { learnSecrets } from '../../platform/pure/secrets/variables.ts';
import { count } from '../../platform/pure/text.ts';
import { reportLines } from '../../ui/moves.ts';
import { type JsonOption, print, printJson, tellAll } from '../../ui/output.ts';
import { tick } from '../../ui/screens/checklist.ts';
import { canDraw, hasTerminal } from '../../ui/terminal/foreground.ts';
import { askLine } from '../hub/prompt.ts';
import { earlierLine, everydayLines, type Listed, listLines, tickable, untakenLines } from '../init/lines.ts';
import { type Proposal, propose } from '../init/proposals.ts';
import { JSON_FLAG } from '../options.ts';
import { askHere, withDaemon } from '../session.ts';

interface InitOptions extends JsonOption {
  yes?: boolean;
  dryRun?: boolean;
}

const EXPORT = 'write the holds to .agency-hold/holds.json, for every clone';
const SET_UP = 'make claude, codex, gemini, opencode and pi start supervised when typed plainly';

/** One request for each reason. */
function place(context: CallerContext, proposals: Proposal[]): Promise<Placed[]> {
  return withDaemon(async (_, connection) => {
    const replies: Placed[] = [];
    for (const reason of new Set(proposals.map(({ why }) => why))) {
      const holds = proposals.filter(({ why }) => why === reason).map(({ hold }) => hold);
      replies.push(await connection.request('hold', { ...context, holds, reason }));
    }
    return replies;
  }, context);
}

/** The end of the input, as by Ctrl-D, is a no. */
async function agrees(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await askLine(`${question} [y/N] `).catch(() => 'no')).trim());
}

async function offerNextSteps(context: CallerContext): Promise<void> {
  if (await agrees(`Run \`agency-hold export\`, to ${EXPORT}?`)) {
    const { file, warnings } = await withDaemon((client) => client.export({}), context);
    await tellAll(warnings);
    await print([`Commit ${plainLine(file)}, and every clone honors it.`]);
  }
  if (await agrees(`Run \`agency-hold setup shell\`, to ${SET_UP}?`))
    (await import('../../hosts/shell-setup/setup.ts')).setUpShell(undefined, {});
}

async function init({ yes, dryRun, json }: InitOptions): Promise<void> {
  const { cwd, env } = callerContext();
  // Only a person gets past this, so an agent's call reads no settings and no secrets.
  await askHere('init', { env, holds: [] });
  const project = await askHere('project', {});
  const asks = !yes && !dryRun;
  if (asks && (json || !hasTerminal() || !canDraw())) {
    const cause = json ? '--json asks nothing' : 'there is no terminal to tick the holds at';
    throw new Failure(`${cause}; add --yes to place the ticked ones, or --dry-run to see them`, EXIT.usage);
  }
  const context = { cwd: foldersUpFrom(cwd).find((folder) => existsSync(join(folder, '.git'))) ?? project, env };
  learnSecrets(env);
  const { proposals, untaken, everyday } = await propose(context.cwd);
  const holds = proposals.map(({ hold, source }) => ({ ...hold, isRule: !!source && hold.kind === 'command' }));
  const { previews, earlier } = await withDaemon((_, connection) => connection.request('init', { ...context, holds }));
  const listed = new Map<Listed, Proposal>();
  for (const [at, proposal] of proposals.entries()) {
    const { hold, why, source, ticked } = proposal;
    const { unfit, ...preview } = previews[at] as Preview;
    if (unfit) hold.except = hold.except?.filter((_, place) => !unfit.includes(place));
    if (preview.problem !== undefined)
      untaken.push({ source: source ?? 'the proposals', rule: hold.value, problem: preview.problem });
    else
      listed.set(maskAll({ ...hold, why, source, ...preview, ticked: ticked && preview.standing === 'new' }), proposal);
  }
  const items = [...listed.keys()];
  const notTaken = maskAll(untaken);
  const open = items.filter(({ standing }) => standing !== 'held');
  if (asks && open.length > 0) {
    const rows = open.map((item) => tickable(item, everyday));
    const left = notTaken.length > 0 ? `; ${notTaken.length} not taken over` : '';
    const isConfirmed = await tick(`proposed holds, ${earlierLine(earlier)}${left}`, rows);
    if (!isConfirmed) return print([...untakenLines(notTaken), 'Nothing was placed.']);
    for (const [at, item] of open.entries()) item.ticked = !!rows[at]?.ticked;
  }
  if (!json)
    await print([
      `Proposed holds (${earlierLine(earlier)}):`,
      '',
      ...listLines(items, everyday),
      ...everydayLines(everyday),
      ...untakenLines(notTaken),
    ]);
  const chosen = [...listed].flatMap(([{ ticked }, proposal]) => (ticked ? proposal : []));
  const replies = dryRun ? [] : await place(context, chosen);
  const placed = replies.flatMap((reply) => reply.holds);
  const warnings = [...new Set(replies.flatMap((reply) => reply.warnings))];
  if (json) await printJson({ proposals: items, notTaken, earlier, placed, warnings });
  await tellAll(warnings);
  if (json) return;
  if (dryRun) return print(['', `Nothing was placed. \`agency-hold init --yes\` places the ${chosen.length} ticked.`]);
  await print([
    '',
    ...replies.flatMap(({ report }) => reportLines(report)),
    placed.length > 0
      ? `Placed ${count(placed.length, 'hold')}. \`agency-hold list\` shows them, and \`agency-hold release ID\` ends one.`
      : 'Nothing new was placed.',
  ]);
  if (asks) await offerNextSteps(context);
  else await print([`\`agency-hold export\` would ${EXPORT}.`, `\`agency-hold setup shell\` would ${SET_UP}.`]);
  await print(['Start an agent with `agency-hold run -- claude`, or any other command.']);
}

export function declare(program: Command): void {
  program
    .command('init')
    .description('Propose holds for this project, and place those that you tick')
    .option('--yes', 'Place the ticked ones without asking')
    .option('--dry-run', 'Only show the proposals')
    .option(...JSON_FLAG)
    .action(init);
}
