/** Keeps keys that were meant for something else from acting: it lifts only once the keyboard has been quiet. */
export class Guard {
  private timer?: NodeJS.Timeout;
  private readonly onLifted: () => void;

  constructor(onLifted: () => void) {
    this.onLifted = onLifted;
  }

  get isUp(): boolean {
    return this.timer !== undefined;
  }

  raise(quietMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.lift();
      this.onLifted();
    }, quietMs);
  }

  lift(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
