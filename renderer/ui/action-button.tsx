import type { ComponentProps } from 'react';
import { Button } from './button.tsx';
import { InlineError } from './states.tsx';
import { Spinner } from './status.tsx';
import { useAction } from './use-action.ts';

type ActionButtonProps = Omit<ComponentProps<typeof Button>, 'onClick'> & { action: () => Promise<unknown> };

/** A button that shows that its action is under way, and why it failed. */
export function ActionButton({ action, icon, children, ...rest }: ActionButtonProps) {
  const { run, busy, failure } = useAction();
  return (
    <>
      <Button icon={busy ? undefined : icon} aria-busy={busy} onClick={() => run(action)} {...rest}>
        {busy && <Spinner />}
        {children}
      </Button>
      <InlineError failure={failure} />
    </>
  );
}
