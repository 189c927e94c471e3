/**
 * Thrown by a question to the world that could not be answered. Never catch it in a grammar or a matcher: `decide`
 * turns it into doubt about the holds that could be concerned, and a hold that is being placed is refused.
 */
export class WorldFailure extends Error {
  override readonly name = 'WorldFailure';
}

/** The same world, but each failure is also reported, so that none is lost in a `catch` on its way. */
export function reportingFailures<World extends object>(world: World, report: (failure: WorldFailure) => void): World {
  const reporting =
    (question: (...args: unknown[]) => unknown) =>
    (...args: unknown[]): unknown => {
      try {
        return question(...args);
      } catch (error) {
        if (error instanceof WorldFailure) report(error);
        throw error;
      }
    };
  const questions = Object.entries(world).filter(([, member]) => typeof member === 'function');
  return { ...world, ...Object.fromEntries(questions.map(([name, question]) => [name, reporting(question)])) };
}

/** For a question whose "no" is the safe answer, which is then also the answer when the world cannot tell. */
export function isSurely(question: () => boolean | undefined): boolean {
  try {
    return question() === true;
  } catch (error) {
    if (error instanceof WorldFailure) return false;
    throw error;
  }
}
