// A list of things to tick, under headings.
import { type Input, isKey } from '../terminal/keys.ts';
import { keyHint, PAGE_KEYS, Page } from './page.ts';
import { standAlone } from './stand-alone.ts';
import { bold, clip, dim, flow, wrap } from './text.ts';

const STEPS: Record<string, number> = { up: -1, k: -1, down: 1, j: 1 };

export interface Tickable {
  heading: string;
  label: string;
  /** Stays visible when the label is cut. */
  remark: string;
  /** Shown while the item is chosen. */
  details: string[];
  ticked: boolean;
}

function draw(page: Page, title: string, items: Tickable[], chosen: number): void {
  const { width } = page;
  const rows: string[] = [];
  let cursor = 0;
  for (const [at, { heading, label, remark, ticked }] of items.entries()) {
    if (heading !== items[at - 1]?.heading) rows.push(...wrap(heading, width).map(dim));
    const room = Math.max(10, width - 6 - remark.length);
    const row = clip(`[${ticked ? 'x' : ' '}] ${clip(label, room)}${remark}`, width - 2);
    if (at === chosen) cursor = rows.length;
    rows.push(at === chosen ? bold(`> ${row}`) : `  ${row}`);
  }
  const listed = Math.max(2, Math.floor(page.rows * 0.6));
  const first = Math.max(0, Math.min(cursor - Math.floor(listed / 2), rows.length - listed));
  const ticked = items.filter((item) => item.ticked).length;
  const hints = [keyHint('↑↓', 'choose'), keyHint('Space', 'tick'), keyHint('Enter', `take the ${ticked} ticked`)];
  page.draw({
    title,
    top: [...rows.slice(first, first + listed), dim(`── ${chosen + 1} of ${items.length} `.padEnd(width, '─'))],
    body: items[chosen]?.details.flatMap((detail) => wrap(detail, width, '', '  ')) ?? [],
    bottom: flow([...hints, keyHint('q', 'quit')], width),
  });
}

/** Gives the terminal to the list, and changes each `ticked` as the person does. Resolves to false if they quit. */
export function tick(title: string, items: Tickable[]): Promise<boolean> {
  return standAlone<boolean>((outer, leave) => {
    const page = new Page(outer);
    let chosen = 0;
    const redraw = (): void => draw(page, title, items, chosen);
    const press = (key: string): void => {
      const item = items[chosen] as Tickable;
      if (key === 'enter') leave(true);
      else if (['q', 'escape', 'ctrl-d'].includes(key)) leave(false);
      else if (key === ' ') item.ticked = !item.ticked;
      else if (STEPS[key]) {
        chosen = Math.max(0, Math.min(chosen + STEPS[key], items.length - 1));
        page.rewind();
      }
    };
    const take = (input: Input): void => {
      if (isKey(input, ...PAGE_KEYS)) page.scroll(input);
      for (const key of input.kind === 'key' ? [input.name] : input.kind === 'text' ? input.text : []) press(key);
      redraw();
    };
    page.open();
    redraw();
    return { page, take, draw: redraw, close: () => page.close() };
  });
}
