import { formatSpan } from '#shared/format.ts';
import { formatAge, formatTime } from './format.ts';
import { useNow } from './hooks.ts';

export function Age({ time }: { time: number }) {
  const now = useNow(30_000);
  return (
    <span className="shrink-0 text-sm text-faint tabular-nums" title={formatTime(time)}>
      {formatAge(time, now)}
    </span>
  );
}

export function Elapsed({ since }: { since: number }) {
  return <span className="tabular-nums">{formatSpan(useNow(1000) - since)}</span>;
}

export function Countdown({ until }: { until: number }) {
  return <span className="tabular-nums">{formatSpan(until - useNow(1000))}</span>;
}
