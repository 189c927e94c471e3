// The slash commands that the person has just typed. Only the shim can know: whatever a host says of its input may have
// come from the agent.
import { type Input, InputDecoder } from '../../ui/terminal/keys.ts';

const RECENT_MS = 15_000;
const LONGEST_LINE = 200;
/** Stands for a key whose effect only the host knows, such as Tab or an arrow. */
const UNKNOWN = '\0';
const CLEARING_KEYS = ['escape', 'ctrl-c', 'ctrl-u', 'ctrl-]'];
/** In kitty's encoding, after the escape character: Enter with a lock key on, and the keypad's. */
const OTHER_ENTER = /^.\[(?:13|57414)(?:;(?:1|65|129|193))?u$/;

export class TypedCommands {
  private readonly decoder = new InputDecoder((input) => this.take(input));
  private line = '';
  private entered?: string;
  private recent: { line: string; at: number }[] = [];

  /** Returns the line, if these keys ended one that may be a command. */
  feed(chunk: Buffer): string | undefined {
    this.entered = undefined;
    this.decoder.feed(chunk);
    return this.entered;
  }

  /**
   * Whether the person typed one of `spellings` letter by letter, or may have by completion or from the host's history.
   * What they typed answers once.
   */
  use(spellings: string[]): 'typed' | 'perhaps' | 'no' {
    const lines = this.recent.filter(({ at }) => performance.now() - at < RECENT_MS);
    const exact = lines.findIndex(({ line }) => spellings.includes(line));
    this.recent = exact < 0 ? [] : lines.slice(exact + 1);
    if (exact >= 0) return 'typed';
    return lines.length > 0 ? 'perhaps' : 'no';
  }

  forget(): void {
    this.line = '';
    this.recent = [];
  }

  private take(input: Input): void {
    if (input.kind === 'reply') return;
    if (input.kind !== 'key') this.line = (this.line + input.text).slice(0, LONGEST_LINE);
    else if (input.name === 'enter' || OTHER_ENTER.test(input.bytes.toString())) this.enter();
    else if (CLEARING_KEYS.includes(input.name)) this.line = '';
    else if (input.name === 'backspace' && !this.line.includes(UNKNOWN)) this.line = this.line.slice(0, -1);
    else this.line = UNKNOWN;
  }

  private enter(): void {
    const line = this.line.trim().replace(/ +/g, ' ');
    this.line = '';
    // A bare Enter sends what an earlier one completed.
    if (line !== '' && !line.startsWith('/') && !line.includes(UNKNOWN)) return;
    const at = performance.now();
    this.recent = [...this.recent.filter((each) => at - each.at < RECENT_MS), { line, at }];
    this.entered = line;
  }
}
