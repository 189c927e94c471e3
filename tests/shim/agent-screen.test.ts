import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AgentScreen } from '../../shim/terminal/agent-screen.ts';
import { Page } from '../../ui/screens/page.ts';

const SIZE = { columns: 30, rows: 8 };
const PIECES = [
  'text',
  'é界',
  '\r\n',
  '[3;5H',
  '[K',
  '[2J',
  '[1;31m',
  '[0m',
  '[?2004h',
  '[?1002h',
  '[?1h',
  '[?7l',
  '[4h',
  '[6n',
].map((piece) => (piece.startsWith('[') ? `\x1b${piece}` : piece));

async function shown(...outputs) {
  const emulator = new xterm.Terminal({ cols: SIZE.columns, rows: SIZE.rows, allowProposedApi: true });
  let replies = 0;
  emulator.onData(() => replies++);
  await new Promise((resolve) => emulator.write(Buffer.concat(outputs.map((output) => Buffer.from(output))), resolve));
  const { type, cursorX, cursorY, baseY } = emulator.buffer.active;
  const lines = Array.from({ length: SIZE.rows }, (_, row) =>
    emulator.buffer.active.getLine(baseY + row).translateToString(),
  );
  return { type, cursorX, cursorY, lines, modes: emulator.modes, replies };
}

test('a borrowed screen comes back as it was, even from the middle of a sequence', async () => {
  const pieces = fc.array(fc.constantFrom(...PIECES)).map((parts) => parts.join(''));
  const property = fc.asyncProperty(pieces, pieces, pieces, fc.nat(), async (first, fullScreen, last, cut) => {
    const output = Buffer.from(`${first}\x1b[?1049h${fullScreen}\x1b[?1049l${last}`);
    const before = output.subarray(0, cut % (output.length + 1));
    const screen = new AgentScreen();
    screen.follow(before);
    const ours = [screen.borrow()];
    const page = new Page({ drawableSize: SIZE, write: (text) => ours.push(text) });
    page.open();
    page.draw({ title: 'ours', body: ['a question'], bottom: [] });
    page.close();
    ours.push(screen.giveBack());
    expect(await shown(before, ...ours)).toEqual(await shown(before));
    expect(await shown(before, ...ours, output.subarray(before.length))).toEqual(await shown(output));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
