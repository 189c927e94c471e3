// A team settles a moment after each step, so a disagreement is a fault only once it has lasted.
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = Number(process.env.PROPERTY_PATIENCE_MS ?? 15_000);
const LONGEST_PAUSE_MS = 100;

/** Looks until `complaint` gives nothing, and throws the last complaint if it never does. `wake` cuts a pause short. */
export async function eventually(complaint, wake = undefined) {
  const deadline = performance.now() + PATIENCE_MS;
  for (let pause = 8; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    const said = await complaint();
    if (!said) return;
    if (performance.now() > deadline) throw new Error(said);
    await Promise.race([sleep(pause), wake ?? []].flat());
  }
}
