import type { JsonObject } from '#shared/json.ts';
import type { DriverEvent } from './driver.ts';

/** agy changes weekly, so whatever a translator has no meaning for is passed on to be kept and shown. */
export function unknownStep(label: string, raw: unknown): DriverEvent {
  return { type: 'step', body: { kind: 'unknown', label, raw: typeof raw === 'string' ? raw : JSON.stringify(raw) } };
}

export function fieldsBeyond(known: ReadonlySet<string>, message: JsonObject): JsonObject | undefined {
  const extra = Object.entries(message).filter(([key]) => !known.has(key));
  return extra.length > 0 ? Object.fromEntries(extra) : undefined;
}

/** For a message that makes no step of its own to carry its unknown fields. */
export function unknownFieldsStep(name: string, fields: JsonObject | undefined): DriverEvent[] {
  return fields ? [unknownStep(`Unknown fields in ${name}`, fields)] : [];
}

export const keys = (names: string): ReadonlySet<string> => new Set(names.split(' '));
