// A question that only a typed word answers. It uses the bare descriptors, since `run` hands them on unchanged.
import { readSync, writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { errorCode } from '../platform/failure.ts';

const RETRY_MS = 20;
const LINE_ENDS = [0x0a, 0x0d];

export function canAsk(): boolean {
  return isatty(0) && isatty(2);
}

/** Another program may have left the terminal non-blocking. */
function patiently(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN' && errorCode(error) !== 'EINTR') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}

function showPerson(text: string): void {
  const bytes = Buffer.from(text);
  for (let sent = 0; sent < bytes.length; ) sent += patiently(() => writeSync(2, bytes, sent));
}

/** Undefined when the input ends first. Reads no further than the line, so what was typed ahead reaches the agent. */
export function askForWord(question: string): string | undefined {
  showPerson(question);
  const typed: number[] = [];
  const byte = Buffer.alloc(1);
  while (patiently(() => readSync(0, byte)) === 1) {
    if (LINE_ENDS.includes(byte.readUInt8())) return Buffer.from(typed).toString().trim();
    typed.push(byte.readUInt8());
  }
  showPerson('\n');
  return undefined;
}
