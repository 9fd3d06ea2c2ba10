import { Dialog } from '@base-ui/react/dialog';
import { clsx } from 'clsx';
import { COMMANDS } from '#shared/commands.ts';
import { UndoLatestDialog } from '../../features/changes/undo-latest.tsx';
import { Palette } from './palette.tsx';
import { closeSheet, useSheet } from './run-command.ts';
import { Shortcuts } from './shortcuts.tsx';

/** Shows the palette, the list of shortcuts, or the undo dialog opened from the palette. */
export function Sheet() {
  const sheet = useSheet((state) => state.open);
  if (sheet === null) return <UndoLatestDialog />;
  return (
    <Dialog.Root key={sheet} open onOpenChange={closeSheet}>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 bg-scrim" />
        <Dialog.Popup
          aria-label={COMMANDS[sheet].title}
          className={clsx(
            'popup fixed inset-x-3 top-[12vh] mx-auto flex max-h-[80vh] flex-col',
            sheet === 'palette' ? 'max-w-xl' : 'max-w-2xl',
          )}
        >
          {sheet === 'palette' ? <Palette /> : <Shortcuts />}
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
