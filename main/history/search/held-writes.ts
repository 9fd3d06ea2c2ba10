/** Parsing and tokenizing are faster in long runs than when they take turns line by line. */
const HELD_BYTES = 4 * 1024 * 1024;

/** Puts off writes until they amount to a few megabytes. */
export class HeldWrites {
  #writes: (() => void)[] = [];
  #bytes = 0;
  #failure: { error: unknown } | null = null;

  /** Never throws. It is called while a file is read, and a failure to write would be taken for a fault of that file. */
  add(bytes: number, write: () => void): void {
    this.#writes.push(write);
    if ((this.#bytes += bytes) >= HELD_BYTES) this.#flush();
  }

  /** Makes the remaining writes, and throws if any has failed. */
  finish(): void {
    this.#flush();
    if (this.#failure) throw this.#failure.error;
  }

  #flush(): void {
    const writes = this.#failure ? [] : this.#writes;
    [this.#writes, this.#bytes] = [[], 0];
    try {
      for (const write of writes) write();
    } catch (error) {
      this.#failure = { error };
    }
  }
}
