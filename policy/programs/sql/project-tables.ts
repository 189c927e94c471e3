// Which statements lose a project's tables, as a framework's destructive command does.
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Action } from '../../grammar/action.ts';
import { parseUrl } from '../../grammar/targets.ts';
import type { Environment, World } from '../../types.ts';
import { IF_DROPPED_LATER } from './changes.ts';

/** The qualifier of such a statement. */
export const LOSES_TABLES = 'loses tables';
/** As in Django's `test_shop`, Rails's `shop_test-2`, Laravel's `testing` and Prisma's `prisma_migrate_shadow_db_…`. */
const FOR_TESTS = /(?<![a-z])(?:test(?:s|ing|db)?|shadow)(?![a-z])/i;

interface Project {
  cwd: string | undefined;
  env: Environment;
}

/** Renaming a table loses nothing, and the table is no freer under its new name. */
export function losesTable({ targets, assumes }: Action): boolean {
  const does = targets.statement?.flatMap((each) => (each.kind === 'name' ? each.value : [])) ?? [];
  return assumes !== IF_DROPPED_LATER && (does.includes('drop table') || does.includes('truncate'));
}

function databaseInUrl(url: string): string | undefined {
  return (/^(?:postgres|mysql|mariadb)[\w+]*:/.test(url) && parseUrl(url)?.pathname.slice(1)) || undefined;
}

function projectDatabase({ cwd, env }: Project, world: World): string | undefined {
  const file = cwd === undefined || env.DATABASE_URL ? undefined : world.readText(join(cwd, '.env'));
  const url = file === undefined ? env.DATABASE_URL : parseEnv(file).DATABASE_URL;
  return url === undefined || url.includes('${') ? undefined : databaseInUrl(url);
}

/** The project's database is the one in its `DATABASE_URL`. Without that, it is any that is not named as one for tests. */
export function withLosses(actions: Action[], project: Project, world: World): Action[] {
  if (!actions.some(losesTable)) return actions;
  const known = projectDatabase(project, world)?.toLowerCase();
  const isProjects = ({ targets }: Action): boolean =>
    targets.database?.some(
      (each) =>
        each.kind !== 'name' ||
        each.glob ||
        (known === undefined ? !FOR_TESTS.test(each.value) : each.value.toLowerCase() === known),
    ) ?? true;
  return actions.map((action) =>
    losesTable(action) && isProjects(action) ? { ...action, qualifiers: [...action.qualifiers, LOSES_TABLES] } : action,
  );
}
