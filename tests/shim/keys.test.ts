import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputDecoder } from '../../ui/terminal/keys.ts';

function decode(...chunks) {
  const inputs = [];
  const decoder = new InputDecoder((input) => inputs.push(input));
  for (const chunk of chunks) decoder.feed(Buffer.from(chunk));
  return inputs
    .map((input) => (input.kind === 'text' ? input.text : `<${input.kind} ${input.name ?? input.text ?? ''}>`))
    .join('');
}

const TOKENS = [
  ['é界', 'é界'],
  ['\x03', '<key ctrl-c>'],
  ['\x1b[99;5u', '<key ctrl-c>'],
  ['\x1b[27;5;99~', '<key ctrl-c>'],
  ['\x1b[99;5:3u', ''],
  ['\x1bOA', '<key up>'],
  ['\x1b[200~r\x03\x1b[201~', '<paste r\x03>'],
  ['\x1b[12;40R', '<reply >'],
  ['\x1b]11;rgb:0000/0000/0000\x1b\\', '<reply >'],
  ['\x1b[<0;3;4M', ''],
  ['\x1b[I', ''],
];

test('keys, pastes and replies are told apart wherever the bytes are split', () => {
  const property = fc.property(fc.array(fc.constantFrom(...TOKENS)), fc.nat(), (tokens, cut) => {
    const bytes = Buffer.from(tokens.map(([sent]) => sent).join(''));
    const at = cut % (bytes.length + 1);
    expect(decode(bytes.subarray(0, at), bytes.subarray(at))).toBe(tokens.map(([, meant]) => meant).join(''));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('several lines in one read are a paste, and one line is typing', () => {
  expect(decode('r\ryes\r')).toBe('<paste r\ryes\r>');
  expect(decode('yes\r')).toBe('yes<key enter>');
});
