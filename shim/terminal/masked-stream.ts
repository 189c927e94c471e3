// Masks a terminal's output, in which a secret may be split over chunks or have colours inside it.
import { KEY_BEGINS, secretsIn } from '../../platform/pure/secrets/mask.ts';
import { MASK, type Span, spansOf } from '../../platform/pure/secrets/spans.ts';
import { escapePattern } from '../../ui/terminal/escapes.ts';

/** Colours, erasing and character sets take no room on the screen. Any other sequence parts two words. */
const ROOMLESS = String.raw`\e\[[\d;:]{0,64}[mK]|\e\([0-B]`;
const PARTING = String.raw`\e\[[0-?]{0,64}[ -/]{0,4}[@-~]`;
const ROOMLESS_ESCAPES = escapePattern(ROOMLESS, 'g');
const PARTING_ESCAPES = escapePattern(PARTING, 'g');
const PRINTED = escapePattern(String.raw`(${ROOMLESS}|${PARTING}|\e\\|[\x00-\x1f])|[^\x00-\x1f]+`, 'g');
/** A line of YAML whose secret would be on the next. */
const GOES_ON = /(?:: [|>][-+]?|name: \S+)\r?\n$/;

/** Room for the longest private key. Memory stays flat, since no more than this waits. */
const MOST_WAITING = 1 << 14;
const NAME_REACH = 256;

/** Output, or anything else that must keep its place in it. */
export interface TaggedText<Tag> {
  tag: Tag;
  text: string;
}

function secretsOnScreen(raw: string): Span[] {
  const shown = raw.replace(ROOMLESS_ESCAPES, '').replace(PARTING_ESCAPES, (sequence) => ' '.repeat(sequence.length));
  const spans = secretsIn(shown);
  if (spans.length === 0) return spans;
  const removed = spansOf(raw, ROOMLESS_ESCAPES);
  let [next, shift] = [0, 0];
  const inRaw = (index: number): number => {
    for (let gap = removed[next]; gap && gap[0] <= index + shift; gap = removed[++next]) shift += gap[1] - gap[0];
    return index + shift;
  };
  return spans.map(([start, end]) => [inRaw(start), inRaw(end - 1) + 1]);
}

/** Where the text that later output cannot change the meaning of ends: before an unfinished line, or an unfinished key. */
function finalLength(raw: string): number {
  const key = raw.includes('-----BEGIN') ? spansOf(raw, KEY_BEGINS).at(-1) : undefined;
  const isOpen =
    key && !/-----END.*\n/.test(raw.slice(key[1], key[1] + MOST_WAITING)) && raw.length - key[0] < MOST_WAITING;
  const end = raw.lastIndexOf('\n', isOpen ? key[0] : raw.length) + 1;
  return GOES_ON.test(raw.slice(Math.max(0, end - NAME_REACH), end)) ? raw.lastIndexOf('\n', end - 2) + 1 : end;
}

export class MaskedStream<Tag> {
  private waiting: TaggedText<Tag>[] = [];
  private raw = '';

  /** Returns the pieces that are now safe to store, each with the tag that it came with. */
  add(piece: TaggedText<Tag>): TaggedText<Tag>[] {
    if (this.raw === '' && piece.text === '') return [piece];
    this.waiting.push(piece);
    this.raw += piece.text;
    const isFull = this.raw.length > MOST_WAITING;
    if (!isFull && !piece.text.includes('\n')) return [];
    const final = finalLength(this.raw);
    if (this.raw.length - final <= MOST_WAITING) return this.release(final, secretsOnScreen(this.raw.slice(0, final)));
    // A full-screen program may never end a line. The cut must part no secret from its name, and no surrogate pair.
    const spans = secretsOnScreen(this.raw);
    let cut = this.raw.length - MOST_WAITING / 2;
    if (/[\udc00-\udfff]/.test(this.raw.charAt(cut))) cut++;
    const reach = cut + NAME_REACH;
    for (const [start, end] of spans) if (start < reach && end > cut) cut = end;
    return this.release(cut, spans);
  }

  end(): TaggedText<Tag>[] {
    return this.release(this.raw.length, secretsOnScreen(this.raw));
  }

  private release(cut: number, spans: Span[]): TaggedText<Tag>[] {
    const { raw } = this;
    const released: TaggedText<Tag>[] = [];
    let [at, next, whole] = [0, 0, 0];
    let pieceEnd = 0;
    for (const piece of this.waiting) {
      if (pieceEnd >= cut && piece.text !== '') break;
      pieceEnd += piece.text.length;
      const end = Math.min(pieceEnd, cut);
      let text = '';
      // A secret goes whole with the piece in which it starts. Its escapes and line ends stay, so the screen keeps its shape.
      for (let span = spans[next]; span && span[0] < end; span = spans[++next]) {
        text += raw.slice(at, span[0]) + MASK + raw.slice(...span).replace(PRINTED, '$1');
        at = span[1];
      }
      released.push({ tag: piece.tag, text: text + raw.slice(at, end) });
      at = Math.max(at, end);
      if (pieceEnd > cut) {
        piece.text = raw.slice(cut, pieceEnd);
        break;
      }
      whole++;
    }
    this.waiting = this.waiting.slice(whole);
    this.raw = raw.slice(cut);
    return released;
  }
}
