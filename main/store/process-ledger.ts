import { killFamily, OWN_FAMILY, type ProcessFamily } from '../system/process-family.ts';
import type { Database } from './sqlite.ts';

/** The processes that this host has started and not yet seen end, so that the next host can end them after a crash. */
export class ProcessLedger {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add({ marker, pid, startedAt }: ProcessFamily): void {
    this.#db.prepare('INSERT INTO processes VALUES (?, ?, ?)').run(marker, pid, startedAt);
  }

  remove({ marker }: ProcessFamily): void {
    this.#db.prepare('DELETE FROM processes WHERE marker = ?').run(marker);
  }

  /** Until `close`, covers what has no entry of its own: a probe, or a process in the moment before it is added. */
  async open(): Promise<void> {
    await this.endLeftovers();
    this.add(OWN_FAMILY);
  }

  close(): void {
    this.remove(OWN_FAMILY);
  }

  async endLeftovers(): Promise<void> {
    const query = 'SELECT marker, pid, started_at AS startedAt FROM processes';
    for (const family of this.#db.prepare<[], ProcessFamily>(query).all()) {
      await killFamily(family, 'unknown');
      this.remove(family);
    }
  }
}
