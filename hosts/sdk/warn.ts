/** A library has no stream of its own. Node prints these unless the caller says otherwise. */
export function warn(message: string): void {
  process.emitWarning(message, 'AgencyHold');
}
