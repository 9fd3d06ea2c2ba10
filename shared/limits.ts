const KB = 1024;
const MB = 1024 * KB;

export const LIMITS = {
  promptBytes: 2 * MB,
  imagesPerTurn: 20,
  imageBytes: 20 * MB,
  /** One line from agy or in a transcript. */
  lineBytes: 32 * MB,
  /** Tool output kept for one step. */
  outputBytes: 256 * KB,
  commandBytes: MB,
  commandNesting: 32,
} as const;
