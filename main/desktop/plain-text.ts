/** A name that every system takes, and that cannot lead a save dialog into another folder. */
export function safeFileName(name: string): string {
  const cleaned = name.replaceAll(/[\\/:*?"<>|\p{Cc}\p{Cf}]+/gu, '-').replaceAll(/^[.\s-]+|[.\s]+$/g, '');
  // The cut spares the extension. 60 characters fit in 255 bytes.
  const characters = Array.from(cleaned);
  return (
    (characters.length > 60 ? [...characters.slice(0, 50), ...characters.slice(-10)].join('') : cleaned) || 'untitled'
  );
}
