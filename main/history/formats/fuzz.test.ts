import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAnnotation } from './annotation.ts';
import { Message } from './protobuf.ts';

function attempt(read) {
  try {
    return read();
  } catch (error) {
    // The callers report a refusal as a damaged file. A TypeError would be our own fault.
    expect(error).not.toBeInstanceOf(TypeError);
    return undefined;
  }
}

test('protobuf: any bytes are read or refused, and damage after a field never changes it', async () => {
  const seven = [0x08, 7];
  await fc.assert(
    fc.property(fc.uint8Array({ maxLength: 40 }), (noise) => {
      const message = attempt(() => new Message(Uint8Array.from([...seven, ...noise])));
      expect(message?.number(1) ?? 7).toBe(7);
      attempt(() => [message?.text(2, 1), message?.time(3), message?.repeated(2)]);
    }),
    { numRuns: 2000 },
  );
});

test('annotations: any text is read or refused, and text inside a title never becomes a field', async () => {
  const piece = fc.constantFrom(
    'title',
    'pinned',
    'archived',
    ':',
    ' ',
    '"',
    '\\',
    '{',
    '}',
    'true',
    '\n',
    '\\303',
    'é',
    '9',
  );
  const text = fc.array(piece, { size: 'medium' }).map((pieces) => pieces.join(''));
  await fc.assert(
    fc.property(text, (noise) => {
      attempt(() => parseAnnotation(noise));
      const quoted = parseAnnotation(`title:${JSON.stringify(`x${noise}x`)}`);
      expect(quoted).toEqual({ ...parseAnnotation(''), title: `x${noise}x` });
    }),
    { numRuns: 1000 },
  );
});
