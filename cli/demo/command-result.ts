import type { ChildProcess } from 'node:child_process';

export interface CommandResult {
  code: number | null;
  output: string;
}

export function resultOf(child: ChildProcess, streams: (NodeJS.ReadableStream | null)[]): Promise<CommandResult> {
  let output = '';
  for (const stream of streams) {
    stream?.setEncoding('utf8').on('data', (chunk: string) => {
      output += chunk;
    });
  }
  return new Promise((resolve) => {
    child.on('error', (error) => resolve({ code: null, output: error.message }));
    child.on('close', (code) => resolve({ code, output }));
  });
}
