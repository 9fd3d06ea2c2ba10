/** Three nested rings, as in the instrument. */
export function Logo({ className }: { className: string }) {
  return (
    <svg aria-hidden viewBox="0 0 24 24" fill="none" stroke="currentColor" strokeWidth="1.7" className={className}>
      <circle cx="12" cy="12" r="10" />
      <ellipse cx="12" cy="12" rx="10" ry="5" transform="rotate(-35 12 12)" />
      <circle cx="12" cy="12" r="1.4" fill="currentColor" />
    </svg>
  );
}
