import { setImmediate as nextTick, setTimeout as sleep } from 'node:timers/promises';
import type { Scenario } from './scenario.ts';

/** stdout and stderr, written in order and in full before the process ends. */
export class Output {
  readonly #chunkBytes: number | undefined;
  #queue = Promise.resolve();

  constructor({ chunkBytes, neverExit }: Scenario) {
    this.#chunkBytes = chunkBytes;
    const onReaderGone = () => neverExit || process.exit(1);
    process.stdout.on('error', onReaderGone);
    process.stderr.on('error', onReaderGone);
  }

  json(message: unknown): void {
    this.line(JSON.stringify(message));
  }

  line(text: string): void {
    const size = this.#chunkBytes;
    this.#enqueue(() => (size ? writeInChunks(Buffer.from(`${text}\n`), size) : write(process.stdout, `${text}\n`)));
  }

  stderr(text: string): void {
    this.#enqueue(() => write(process.stderr, `${text}\n`));
  }

  /** Waits for a slow reader, and gives stdin and signals a chance to be heard. */
  async flush(): Promise<void> {
    await this.#queue;
    await nextTick();
  }

  async exit(code: number): Promise<never> {
    await this.#queue;
    process.exit(code);
  }

  #enqueue(task: () => Promise<void>): void {
    this.#queue = this.#queue.then(task);
  }
}

function write(stream: NodeJS.WriteStream, data: string | Buffer): Promise<void> {
  return new Promise((resolve) => stream.write(data, () => resolve()));
}

async function writeInChunks(bytes: Buffer, size: number): Promise<void> {
  for (let start = 0; start < bytes.length; start += size) {
    await write(process.stdout, bytes.subarray(start, start + size));
    // A pipe joins quick writes, so pause where the cut matters most: inside a character.
    const insideCharacter = ((bytes[start + size] ?? 0) & 0xc0) === 0x80;
    await (insideCharacter ? sleep(5) : nextTick());
  }
}
