// biome-ignore lint/style/noRestrictedImports: This edits a line at a terminal, and frames no messages.
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { Failure } from '../../platform/failure.ts';

/** One line from the terminal. With `isSecret`, what is typed is not shown. */
export function askLine(question: string, isSecret = false): Promise<string> {
  const output = isSecret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const reader = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  if (isSecret) process.stderr.write(question);
  return new Promise<string>((resolve, reject) => {
    reader.on('close', () => reject(new Failure('nothing was done')));
    reader.question(question, resolve);
  }).finally(() => {
    reader.close();
    if (isSecret) process.stderr.write('\n');
  });
}
