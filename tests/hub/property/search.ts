// Plays drawn sequences on long-lived machines, and shortens those that fail.
//   PROPERTY_SEED         what the sequences are drawn from (1)
//   PROPERTY_SEQUENCES    how many each test plays
//   PROPERTY_FIRST        the number of the first one (0). With it, the examples are left out
//   PROPERTY_SECONDS      after how long a test plays no more
//   PROPERTY_FAILURES     after how many failures a test gives up (1)
//   PROPERTY_REPLAY       one sequence to play instead, as a failure prints it
//   PROPERTY_PATIENCE_MS  how long a disagreement may last (15000)
const { env } = process;
const SEED = env.PROPERTY_SEED ?? '1';
const FIRST = Number(env.PROPERTY_FIRST ?? 0);
/** Less than a sign-in lasts, even by a skewed clock. */
const RIG_LIFE_MS = 5 * 60_000;
/** For all the failures of a test together. */
const SHORTENING_MS = 120_000;

export const NO_TIMEOUT = 0;

/** `Rig` has `start(database)`, `play(sequence)`, `tidy()`, `close()` and `isSpent`. Gives the failures, as text. */
export async function search(Rig, database, { examples, draw, quick }) {
  let rig = null;
  let startedAt = 0;
  let shorteningMsLeft = SHORTENING_MS;

  async function discard() {
    await rig?.close();
    rig = null;
  }

  async function failureOf(sequence) {
    if (rig?.isSpent || performance.now() - startedAt > RIG_LIFE_MS) await discard();
    if (!rig) {
      [rig, startedAt] = [new Rig(), performance.now()];
      await rig.start(database);
    }
    const failure = await rig.play(sequence).catch((error) => error);
    const untidy = await rig.tidy().catch((error) => discard().then(() => error));
    return failure ?? untidy;
  }

  async function shortened(sequence, failure) {
    const deadline = performance.now() + shorteningMsLeft;
    let best = { sequence: { ...sequence, steps: sequence.steps.slice(0, (failure.step ?? Infinity) + 1) }, failure };
    for (let index = best.sequence.steps.length - 2; index >= 0 && performance.now() < deadline; index--) {
      const shorter = { ...sequence, steps: best.sequence.steps.toSpliced(index, 1) };
      const again = await failureOf(shorter);
      if (again) best = { sequence: shorter, failure: again };
    }
    shorteningMsLeft = deadline - performance.now();
    return `${best.failure.message}\nPROPERTY_REPLAY='${JSON.stringify(best.sequence)}'`;
  }

  const drawn = Array.from({ length: Number(env.PROPERTY_SEQUENCES ?? quick) }, (_, index) => [
    `PROPERTY_SEED=${SEED} PROPERTY_FIRST=${FIRST + index}`,
    draw(`${SEED} ${FIRST + index}`),
  ]);
  // No step of an example may be turned down, or it would show nothing.
  const given = Object.entries(examples).map(([label, sequence]) => [label, { ...sequence, isExample: true }]);
  const cases = env.PROPERTY_REPLAY
    ? [['the replay', JSON.parse(env.PROPERTY_REPLAY)]]
    : [...drawn, ...(env.PROPERTY_FIRST ? [] : given)];
  const failures = [];
  const began = performance.now();
  let played = 0;
  try {
    for (const [label, sequence] of cases) {
      if (performance.now() - began > Number(env.PROPERTY_SECONDS ?? Infinity) * 1000) break;
      const failure = await failureOf(sequence);
      played++;
      if (!failure) continue;
      failures.push(`${label}: ${label in examples ? failure.message : await shortened(sequence, failure)}`);
      process.stderr.write(`${database}, ${failures.at(-1)}\n\n`);
      if (failures.length >= Number(env.PROPERTY_FAILURES ?? 1)) break;
    }
  } finally {
    await discard();
  }
  const seconds = Math.round((performance.now() - began) / 1000);
  process.stderr.write(`${Rig.name} on ${database}: ${played} sequences, ${failures.length} failed, ${seconds} s\n`);
  return failures;
}

/** Calls `take` with each step, and names the step in what it throws. */
export async function eachStep(steps, take) {
  for (const [index, step] of steps.entries())
    await take(step).catch((error) => {
      const what = error instanceof TypeError ? error.stack : error.message;
      throw Object.assign(new Error(`after ${JSON.stringify(step)}: ${what}`), { step: index });
    });
}
