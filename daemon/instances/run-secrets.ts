// How a new daemon comes to know the secret variables that the last one knew, though their values are stored nowhere.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { liveInstances } from '../../model/state.ts';
import { messageOf } from '../../platform/failure.ts';
import { readEnviron } from '../../platform/processes.ts';
import { learnSecret, learnSecrets, learntSecretsIn } from '../../platform/pure/secrets/variables.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Ledger } from '../journal/ledger.ts';
import { readEnvironment } from './frames.ts';

const PLACES_FILE = 'secret-places.jsonl';

/** Where the journal, which keeps a move word for word, has such a value. `path` leads to a string of the record. */
interface SecretPlace {
  seq: number;
  at: string;
  path: string[];
  span: [number, number];
}

function placesIn(data: unknown, path: string[] = []): Pick<SecretPlace, 'path' | 'span'>[] {
  if (typeof data === 'string') return learntSecretsIn(data).map((span) => ({ path, span }));
  if (typeof data !== 'object' || data === null) return [];
  return Object.entries(data).flatMap(([key, value]) => placesIn(value, [...path, key]));
}

function relearn(ledger: Ledger, { seq, at, path, span }: SecretPlace): void {
  const [record] = seq <= ledger.journal.lastSeq ? ledger.recordsWhere(seq, seq, () => true) : [];
  if (record?.at !== at) return;
  const text = path.reduce<unknown>((data, key) => (data as Record<string, unknown> | undefined)?.[key], record);
  if (typeof text === 'string') learnSecret(text.slice(...span));
}

export function keepRunSecrets(home: string, ledger: Ledger): void {
  const file = join(home, PLACES_FILE);
  learnSecrets(process.env);
  // A crash may have cut a line short.
  if (existsSync(file))
    for (const line of readFileSync(file, 'utf8').split('\n'))
      orElse(undefined, () => relearn(ledger, JSON.parse(line)));
  for (const { launch, supervisor } of liveInstances(ledger.state))
    for (const { pid } of [launch.shim, supervisor ?? []].flat())
      learnSecrets(readEnvironment(orElse([], () => readEnviron(pid))));
  ledger.subscribe((record) => {
    const { seq, at } = record;
    const places = placesIn(record).map((place) => `\n${JSON.stringify({ seq, at, ...place })}`);
    if (places.length === 0) return;
    try {
      appendFileSync(file, places.join(''), { mode: 0o600 });
    } catch (error) {
      console.error(at, `cannot write ${file}: ${messageOf(error)}`);
    }
  });
}
