// From what a statement does to the actions that are compared with holds.
import type { Action, Target } from '../../grammar/action.ts';
import { withTargets } from '../../grammar/engine.ts';
import { EVERY, named, unknownFact } from '../../grammar/targets.ts';
import type { Statement } from './changes.ts';
import type { NotUnderstood, Understanding } from './statements.ts';
import { type Dialect, HOLE } from './tokens.ts';

const EMPTIES = ['delete', 'truncate'];
const CONTENTS = [...EMPTIES, 'drop table', 'drop view', 'drop index', 'drop sequence', 'drop function'];
const VERBS = ['drop', 'truncate', 'delete', 'alter', 'update', 'insert', 'create'];
const KINDS = ['table', 'database', 'schema', 'view', 'index'];

function objectTarget(name: string): Target {
  if (!name.includes(HOLE)) return named(name);
  const value = name.replace(/\uffff+/g, '*');
  return value === '*' ? EVERY : { kind: 'name', value, glob: true };
}

/** The other statements that lose the same data as a `DROP`. */
function losses(drop: Action, { does, cascades }: Statement, name: string, isHold: boolean): Action[] {
  const also = (statements: string[], roles: Record<string, Target>): Action[] => [
    withTargets(drop, { statement: statements.map(named), ...roles }),
  ];
  if (does === 'drop table') return isHold ? also(['truncate'], {}) : also(EMPTIES, { rows: EVERY });
  if (does === 'drop database') {
    const database = objectTarget(name);
    if (isHold) return also(['drop schema'], { database, object: named('public') });
    return also([...CONTENTS, 'drop schema'], { database, object: EVERY, rows: EVERY });
  }
  if (isHold || does !== 'drop schema' || !cascades) return [];
  // A table of the default schema is known without it.
  const isDefault = name === 'public' || name === HOLE;
  return also(CONTENTS, { object: isDefault ? EVERY : objectTarget(`${name}.${HOLE}`), rows: EVERY });
}

function understood(given: Statement, on: Action, dialect: Dialect, isHold: boolean): Action[] {
  const { objects, detail, rows } = given;
  const does = dialect === 'mysql' ? given.does.replace('schema', 'database') : given.does;
  // `drop` alone, as a hold, covers `drop table`.
  const statement = [does, ...(!isHold && does.includes(' ') ? does.split(' ', 1) : [])].map(named);
  if (objects.length === 0) return [withTargets(on, { statement, object: [], detail, rows })];
  return objects.flatMap((name) => {
    const dot = name.lastIndexOf('.');
    const isAttached = dialect === 'sqlite' && !isHold && !name.startsWith('temp.');
    const inDatabase = dot >= 0 && (dialect === 'mysql' || isAttached);
    const database = isAttached ? unknownFact('it names an attached database') : objectTarget(name.slice(0, dot));
    const place = inDatabase ? { database } : isHold && does.endsWith(' database') ? { database: undefined } : {};
    const object = [...(inDatabase ? [name.slice(dot + 1)] : []), ...(inDatabase && !isAttached ? [] : [name])];
    const action = withTargets(on, { statement, object: object.map(objectTarget), detail, rows, ...place });
    const assumes = given.assumes ?? (name.includes(HOLE) ? 'the name that is filled in is the held one' : undefined);
    if (assumes) action.assumes = assumes;
    return [action, ...losses(action, { ...given, does }, name, isHold)];
  });
}

/** It concerns the holds on an object that it names. A hold that names no object needs its own words to be there. */
function inDoubt({ names }: NotUnderstood, on: Action, dialect: Dialect): Action[] {
  if (names.includes(HOLE)) {
    const doubt = unknownFact('it runs a statement that its text does not show');
    return [withTargets(on, { statement: doubt, object: doubt, detail: doubt, rows: doubt })];
  }
  const doubt = unknownFact('a statement that is not fully understood has the held name');
  const object = names.map(named);
  // In MySQL, any of the names may be a database's.
  const place = dialect === 'mysql' ? { database: [...(on.targets.database ?? []), ...object] } : {};
  const action = withTargets(on, { statement: doubt, object, detail: doubt, rows: doubt, ...place });
  const kinds = KINDS.filter((kind) => names.includes(kind));
  const statement = VERBS.filter((verb) => names.includes(verb))
    .flatMap((verb) => [verb, ...kinds.map((kind) => `${verb} ${kind}`)])
    .map(named);
  const byWords = { ...withTargets(action, { statement }), assumes: 'it runs the words that it has' };
  return [{ ...action, onlyForRole: 'object' }, ...(statement.length > 0 ? [byWords] : [])];
}

/** `on` gives the family, and the roles that say which database it is. */
export function actionsOf(found: Understanding, on: Action, dialect: Dialect, isHold = false): Action[] {
  return 'does' in found ? understood(found, on, dialect, isHold) : inDoubt(found, on, dialect);
}
