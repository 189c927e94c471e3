// sudo's password, asked for beside the command. Nothing typed here is shown, recorded or passed to the agent.
import { plainLine } from '../../platform/plain-text.ts';
import { quoteArgv } from '../../platform/pure/quote.ts';
import { type Input, isKey } from '../terminal/keys.ts';
import type { Outer } from '../terminal/outer.ts';
import { keyHint, PAGE_KEYS } from './page.ts';
import { Screen } from './screen.ts';
import { flow, wrap } from './text.ts';

export interface PasswordQuestion {
  argv: string[];
  cwd: string;
  account: string;
  isRetry: boolean;
  /** The command is gone. */
  withdrawn: AbortSignal;
}

export class PasswordPrompt extends Screen {
  private readonly question: PasswordQuestion;
  private readonly onClosed: (password: string | undefined) => void;
  private typed: string[] = [];

  constructor(outer: Outer, question: PasswordQuestion, onClosed: (password: string | undefined) => void) {
    super(outer);
    this.question = question;
    this.onClosed = onClosed;
    this.message = question.isRetry ? 'sudo did not accept that. Try again.' : '';
    // It stays up, or the rest of a password would go to the agent.
    question.withdrawn.addEventListener('abort', () => this.tell('The command has ended. Enter or Esc goes back.'));
    this.page.open();
    this.draw();
  }

  take(input: Input): void {
    if (input.kind === 'text' || input.kind === 'paste') this.typed.push(...input.text.replace(/[\r\n]/g, ''));
    else if (isKey(input, 'backspace')) this.typed.pop();
    else if (isKey(input, 'ctrl-u')) this.typed = [];
    else if (isKey(input, 'enter')) this.close(this.typed.join(''));
    else if (isKey(input, 'escape', 'ctrl-c', 'ctrl-d')) this.close();
    else if (isKey(input, ...PAGE_KEYS)) this.page.scroll(input);
    this.draw();
  }

  override close(password?: string): void {
    this.typed = [];
    super.close();
    this.onClosed(password);
  }

  draw(): void {
    const { argv, cwd, account } = this.question;
    const { width } = this.page;
    this.page.draw({
      title: 'the agent asks to use sudo',
      top: [''],
      body: [...wrap(quoteArgv(argv), width, '$ '), ...wrap(plainLine(cwd), width, 'in ')],
      bottom: [
        ...wrap(`Type the password for ${plainLine(account)}. It is not shown, and only sudo gets it.`, width),
        ...flow([keyHint('Enter', 'run this command'), keyHint('Esc', 'refuse')], width),
        ...wrap(this.message, width),
      ],
    });
  }
}
