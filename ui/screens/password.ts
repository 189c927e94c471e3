// sudo's password, asked for beside the command. Nothing typed here is shown, recorded or passed to the agent.
import { plainLine } from '../../platform/plain-text.ts';
import { quoteArgv } from '../../platform/pure/quote.ts';
import type { Input } from '../terminal/keys.ts';
import type { Outer } from '../terminal/outer.ts';
import { keyHint, Page } from './page.ts';
import { flow, wrap } from './text.ts';

export interface PasswordQuestion {
  argv: string[];
  cwd: string;
  account: string;
  isRetry: boolean;
  /** The command is gone. */
  withdrawn: AbortSignal;
}

const PAGES: Record<string, number> = { 'page-up': -1, 'page-down': 1 };

export class PasswordPrompt {
  private readonly page: Page;
  private readonly question: PasswordQuestion;
  private readonly settle: (password: string | undefined) => void;
  private typed: string[] = [];
  private message: string;

  constructor(outer: Outer, question: PasswordQuestion, settle: (password: string | undefined) => void) {
    this.page = new Page(outer);
    this.question = question;
    this.settle = settle;
    this.message = question.isRetry ? 'sudo did not accept that. Try again.' : '';
    // It stays up, or the rest of a password would go to the agent.
    question.withdrawn.addEventListener('abort', () => this.tell('The command has ended. Enter or Esc goes back.'));
    this.page.open();
    this.draw();
  }

  take(input: Input): void {
    const name = input.kind === 'key' ? input.name : '';
    if (input.kind === 'text' || input.kind === 'paste') this.typed.push(...input.text.replace(/[\r\n]/g, ''));
    else if (name === 'backspace') this.typed.pop();
    else if (name === 'ctrl-u') this.typed = [];
    else if (name === 'enter') this.close(this.typed.join(''));
    else if (['escape', 'ctrl-c', 'ctrl-d'].includes(name)) this.close();
    else if (PAGES[name]) this.page.scroll(PAGES[name], 'pages');
    this.draw();
  }

  close(password?: string): void {
    this.typed = [];
    this.page.close();
    this.settle(password);
  }

  tell(message: string): void {
    this.message = message;
    this.draw();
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
