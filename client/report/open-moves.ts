// Follows moves through the journal until a person answers them.
import type { JournalRecord, PlacedHold } from '../../model/records.ts';

/** An objection is also answered by the release of its last hold, which may be one that replaced another. */
export class OpenMoves<Item> {
  private readonly moves = new Map<string, { item: Item; holds: Set<string> }>();
  /** The move of each hold that is not yet released. */
  private readonly byHold = new Map<string, string>();

  get items(): Item[] {
    return Array.from(this.moves.values(), ({ item }) => item);
  }

  add(move: string, item: Item, holds: PlacedHold[]): void {
    this.moves.set(move, { item, holds: new Set() });
    this.await(move, holds);
  }

  /** Closes the moves that this record answers, and returns their items. */
  take(record: JournalRecord): Item[] {
    if (record.kind === 'resolve') return record.moves.flatMap((move) => this.close(move));
    if (record.kind === 'uphold' && record.move) return this.close(record.move);
    if (record.kind === 'release' && !record.once && !record.until) return this.release(record.hold);
    const move = record.kind === 'hold' && record.replaces && this.byHold.get(record.replaces);
    if (move) this.await(move, record.holds);
    return [];
  }

  close(move: string): Item[] {
    const open = this.moves.get(move);
    for (const hold of open?.holds ?? []) this.byHold.delete(hold);
    this.moves.delete(move);
    return open ? [open.item] : [];
  }

  private await(move: string, holds: PlacedHold[]): void {
    for (const { id } of holds) {
      this.moves.get(move)?.holds.add(id);
      this.byHold.set(id, move);
    }
  }

  private release(hold: string): Item[] {
    const move = this.byHold.get(hold);
    if (move === undefined) return [];
    const left = this.moves.get(move)?.holds;
    this.byHold.delete(hold);
    left?.delete(hold);
    return left?.size === 0 ? this.close(move) : [];
  }
}
