/** A longer pause between two inputs is a break, not work on the tile. */
const LONGEST_PAUSE_SECONDS = 30;

/** The time an analyst spends on one tile. */
export class Stopwatch {
  private lastTick = Date.now();

  constructor(private elapsed = 0) {}

  get seconds(): number {
    return Math.round(this.elapsed * 100) / 100;
  }

  tick(): void {
    const now = Date.now();
    this.elapsed += Math.min(Math.max(now - this.lastTick, 0) / 1000, LONGEST_PAUSE_SECONDS);
    this.lastTick = now;
  }
}
