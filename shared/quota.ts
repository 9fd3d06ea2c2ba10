import { formatSpan } from './format.ts';
import type { Model } from './models.ts';

export interface QuotaBucket {
  /** `5h` and `weekly` have been seen. */
  window: string;
  /** From 0 to 1. Null when agy gave none. */
  remainingFraction: number | null;
  /** RFC 3339, as agy gave it. */
  resetTime: string | null;
}

export interface QuotaGroup {
  name: string;
  description: string;
  buckets: QuotaBucket[];
}

/** What agy's `/usage` said at one moment. */
export interface Quota {
  groups: QuotaGroup[];
  fetchedAt: number;
}

const WINDOW_NAMES = new Map([
  ['5h', '5 hours'],
  ['weekly', 'Week'],
]);

export const windowName = ({ window }: QuotaBucket): string => WINDOW_NAMES.get(window) ?? window;

const hasReset = ({ resetTime }: QuotaBucket, now: number) => resetTime !== null && Date.parse(resetTime) <= now;

/** Null once the window has reset: what was read no longer says anything. */
export const leftIn = (bucket: QuotaBucket, now: number): number | null =>
  hasReset(bucket, now) ? null : bucket.remainingFraction;

/** What the group's tightest window has left. */
export function leftInGroup({ buckets }: QuotaGroup, now: number): number | null {
  const known = buckets.flatMap((bucket) => leftIn(bucket, now) ?? []);
  return known.length > 0 ? Math.min(...known) : null;
}

/** Only an empty window reads 0%, and only a full one 100%. */
export function formatLeft(fraction: number | null, suffix = ''): string {
  if (fraction === null) return 'unknown';
  const percent = Math.round(fraction * 100);
  if (percent === 0 && fraction > 0) return `<1%${suffix}`;
  return `${fraction < 1 ? Math.min(percent, 99) : percent}%${suffix}`;
}

export function formatReset(bucket: QuotaBucket, now: number): string {
  if (bucket.resetTime === null) return 'reset time unknown';
  return hasReset(bucket, now) ? 'has reset since' : `resets in ${formatSpan(Date.parse(bucket.resetTime) - now)}`;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z]+|\d+/g) ?? [];

/** agy gives no model ids, only a group's name and sometimes a list in its description. */
function membersOf({ name, description }: QuotaGroup): string[][] {
  const listed = /within this group:(.*)/i.exec(description)?.[1]?.split(',') ?? [];
  return [...listed, ...name.split(/,| and | & /)].map((member) =>
    wordsOf(member).filter((word) => !/^models?$/.test(word)),
  );
}

/** The group that names the model most exactly: Gemini 4 Argon has its own, although it is a Gemini model. */
export function groupOfModel({ groups }: Quota, model: string | null): QuotaGroup | null {
  const words = new Set(wordsOf(model ?? ''));
  const fit = (group: QuotaGroup) =>
    Math.max(0, ...membersOf(group).map((member) => (member.every((word) => words.has(word)) ? member.length : 0)));
  return groups.filter((group) => fit(group) > 0).toSorted((a, b) => fit(b) - fit(a))[0] ?? null;
}

/** The group to show when there is room for one: the model's, else the tightest. */
export function leadingGroup(quota: Quota, model: string | null, now: number): QuotaGroup | null {
  const left = (group: QuotaGroup) => leftInGroup(group, now) ?? 2;
  return groupOfModel(quota, model) ?? quota.groups.toSorted((a, b) => left(a) - left(b))[0] ?? null;
}

export interface Alternative {
  model: Model;
  group: QuotaGroup;
  left: number | null;
}

/** For each other group that is not known to be empty, the first model that agy lists. The roomiest comes first. */
export function alternativesTo(exhausted: string | null, quota: Quota, models: Model[], now: number): Alternative[] {
  // With no model asked for or seen, agy's default ran, and it lists that first.
  const spent = groupOfModel(quota, exhausted ?? models[0]?.id ?? null);
  return quota.groups
    .flatMap((group) => {
      const model = models.find(({ id }) => groupOfModel(quota, id) === group);
      const left = leftInGroup(group, now);
      return model && group !== spent && left !== 0 ? { model, group, left } : [];
    })
    .sort((a, b) => (b.left ?? 0) - (a.left ?? 0));
}

/** The whole reading as plain lines, for a menu. The last gives its age. */
export function quotaLines({ groups, fetchedAt }: Quota, now: number): string[] {
  const lines = groups.flatMap(({ name, buckets }) =>
    buckets.map(
      (bucket) =>
        `${name} · ${windowName(bucket)}: ${formatLeft(leftIn(bucket, now), ' left')}, ${formatReset(bucket, now)}`,
    ),
  );
  return [...lines, `Read ${formatSpan(now - fetchedAt)} ago`];
}
