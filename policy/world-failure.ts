/**
 * Thrown by a question to the world that could not be answered. Never catch it in a grammar or a matcher: `decide`
 * turns it into doubt about the holds that could be concerned, and a hold that is being placed is refused.
 */
export class WorldFailure extends Error {
  override readonly name = 'WorldFailure';
}
