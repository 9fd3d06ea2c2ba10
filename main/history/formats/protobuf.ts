import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';

const decoder = new TextDecoder();

/** A protobuf message read without its schema. A path is a list of nested field numbers. Malformed bytes throw. */
export class Message {
  readonly #fields = new Map<number, (number | Uint8Array)[]>();

  constructor(bytes: unknown) {
    if (!(bytes instanceof Uint8Array)) return;
    const reader = new BinaryReader(bytes);
    while (reader.pos < reader.len) {
      const [field, type] = reader.tag();
      if (type === WireType.Varint) this.#add(field, Number(reader.int64()));
      else if (type === WireType.LengthDelimited) this.#add(field, reader.bytes());
      else reader.skip(type, field);
    }
  }

  #add(field: number, value: number | Uint8Array): void {
    const values = this.#fields.get(field);
    if (values) values.push(value);
    else this.#fields.set(field, [value]);
  }

  #first([field = 0, ...rest]: number[]): number | Uint8Array | undefined {
    const value = this.#fields.get(field)?.[0];
    return rest.length === 0 ? value : new Message(value).#first(rest);
  }

  /** Empty when absent. */
  message(...path: number[]): Message {
    return new Message(this.#first(path));
  }

  repeated(field: number): Message[] {
    return (this.#fields.get(field) ?? []).map((value) => new Message(value));
  }

  /** Null when absent, which is also how protobuf writes 0. */
  number(...path: number[]): number | null {
    const value = this.#first(path);
    return typeof value === 'number' ? value : null;
  }

  text(...path: number[]): string | null {
    const value = this.#first(path);
    return value instanceof Uint8Array && value.length > 0 ? decoder.decode(value) : null;
  }

  /** A timestamp in milliseconds. */
  time(...path: number[]): number | null {
    const stamp = this.message(...path);
    const seconds = stamp.number(1) ?? 0;
    return seconds > 0 && seconds < 2 ** 35 ? seconds * 1000 + Math.floor((stamp.number(2) ?? 0) / 1e6) : null;
  }
}
