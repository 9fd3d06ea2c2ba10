import { Dialog } from '@base-ui/react/dialog';
import { clsx } from 'clsx';
import { useEffect } from 'react';
import { COMMANDS } from '#shared/commands.ts';
import { UndoLatestDialog } from '../../features/changes/undo-latest.tsx';
import { enterList } from '../../ui/arrow-keys.ts';
import { usePane } from '../../state/panes.ts';
import { isMac, useWindowEvent } from '../../ui/hooks.ts';
import { commandOf } from '../../ui/accelerators.ts';
import { Palette } from './palette.tsx';
import { closeSheet, registerCommand, runCommand, useSheet } from './run-command.ts';
import { Shortcuts } from './shortcuts.tsx';

/** Handles the commands' shortcuts. Shows the palette, the list of shortcuts, or the undo dialog opened from the palette. */
export function Commands() {
  const sheet = useSheet((state) => state.open);
  const { toggle } = usePane('sidebar');
  useEffect(() => registerCommand('sidebar', toggle), [toggle]);
  useWindowEvent('keydown', enterList);
  useWindowEvent('keydown', (event) => {
    const command = commandOf(event, isMac);
    if (!command) return;
    event.preventDefault();
    if (!event.repeat) runCommand(command);
  });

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
