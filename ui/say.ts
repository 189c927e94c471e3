import { writeSync } from 'node:fs';
import { errorCode } from '../platform/failure.ts';
import { plainBlock } from '../platform/plain-text.ts';

const FULL_PIPE_WAIT_MS = 10;
const FULL_PIPE_TRIES = 200;

export function ourLine(message: string): string {
  return `agency-hold: ${plainBlock(message.replace(/^agency-hold: /, '').trimEnd())}\n`;
}

/** Tells the person. `process.stderr` would make a pipe that the agent shares non-blocking. */
export function say(message: string): void {
  let rest = Buffer.from(ourLine(message));
  for (let tries = 0; rest.length > 0 && tries < FULL_PIPE_TRIES; tries++) {
    try {
      rest = rest.subarray(writeSync(2, rest));
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_WAIT_MS);
    }
  }
}
