import { Menu as Base } from '@base-ui/react/menu';
import { Check, type LucideIcon } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';

const ITEM = 'flex cursor-default gap-2 rounded-md px-2 py-1.5 outline-none select-none data-highlighted:bg-selected';

interface MenuProps {
  trigger: ReactElement;
  align?: 'start' | 'end';
  children: ReactNode;
}

export function Menu({ trigger, align = 'start', children }: MenuProps) {
  return (
    <Base.Root>
      <Base.Trigger render={trigger} />
      <Base.Portal>
        <Base.Positioner sideOffset={6} align={align}>
          <Base.Popup className="popup max-h-(--available-height) max-w-[min(24rem,var(--available-width))] min-w-44 overflow-y-auto p-1">
            {children}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

export function MenuItem({ icon: Icon, label, onClick }: { icon: LucideIcon; label: string; onClick: () => void }) {
  return (
    <Base.Item className={ITEM} onClick={onClick}>
      <Icon className="mt-0.75 text-faint" />
      {label}
    </Base.Item>
  );
}

export function MenuSeparator() {
  return <Base.Separator className="-mx-1 my-1 border-t" />;
}

interface MenuChoicesProps<Value> {
  value: Value;
  choices: { value: Value; label: string; description: string; icon: LucideIcon }[];
  onChange: (value: Value) => void;
}

export function MenuChoices<Value extends string | null>({ value, choices, onChange }: MenuChoicesProps<Value>) {
  return (
    <Base.RadioGroup value={value} onValueChange={(chosen: Value) => onChange(chosen)}>
      {choices.map(({ icon: Icon, ...choice }) => (
        <Base.RadioItem key={choice.value} value={choice.value} label={choice.label} closeOnClick className={ITEM}>
          <Icon className="mt-0.75 text-faint" />
          <span className="min-w-0 flex-1">
            <span className="block truncate">{choice.label}</span>
            <span className="block text-sm wrap-anywhere text-faint">{choice.description}</span>
          </span>
          <Check className={choice.value === value ? 'mt-0.75 ml-2 text-accent' : 'invisible ml-2'} />
        </Base.RadioItem>
      ))}
    </Base.RadioGroup>
  );
}
