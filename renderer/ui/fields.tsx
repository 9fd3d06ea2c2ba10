import { Switch as BaseSwitch } from '@base-ui/react/switch';
import { clsx } from 'clsx';
import { ChevronDown } from 'lucide-react';
import type { ComponentProps } from 'react';

const FIELD = 'min-w-0 rounded-md border border-edge bg-surface px-2 aria-invalid:border-danger';

export function Input({ className, ...rest }: ComponentProps<'input'>) {
  return <input spellCheck={false} className={clsx(FIELD, 'h-7', className)} {...rest} />;
}

export function TextArea({ className, ...rest }: ComponentProps<'textarea'>) {
  return <textarea className={clsx(FIELD, 'field-sizing-content max-h-48 resize-none py-1', className)} {...rest} />;
}

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly { value: Value; label: string }[];
  onChange: (value: Value) => void;
}

export function Select<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>) {
  return (
    <span className="relative inline-flex max-w-48 shrink-0 items-center">
      <select
        aria-label={label}
        value={value}
        className={clsx(FIELD, 'h-7 appearance-none truncate pr-7')}
        onChange={(event) => onChange(options[event.target.selectedIndex]?.value ?? value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute right-2 size-3 text-faint" />
    </span>
  );
}

/** A few choices side by side. */
export function Segments<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>) {
  return (
    <fieldset aria-label={label} className="flex shrink-0 gap-0.5">
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          className="h-6 rounded-md px-2 text-sm font-medium text-faint hover:text-ink aria-pressed:bg-selected aria-pressed:text-ink"
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}

export function Switch({ label, on, onChange }: { label: string; on: boolean; onChange: (on: boolean) => void }) {
  return (
    <BaseSwitch.Root
      aria-label={label}
      checked={on}
      onCheckedChange={(checked) => onChange(checked)}
      className="flex h-4.5 w-8 shrink-0 rounded-full bg-faint/60 p-0.5 outline-offset-2 transition-colors data-checked:bg-accent-fill"
    >
      <BaseSwitch.Thumb className="size-3.5 rounded-full bg-white shadow-card transition-transform data-checked:translate-x-3.5" />
    </BaseSwitch.Root>
  );
}
