import { useEffect } from 'react';
import { usePane } from '../../state/panes.ts';
import { commandOf } from '../../ui/accelerators.ts';
import { enterList } from '../../ui/arrow-keys.ts';
import { isMac, useWindowEvent } from '../../ui/hooks.ts';
import { registerCommand, runCommand } from './run-command.ts';

export function useCommandKeys(): void {
  const { toggle } = usePane('sidebar');
  useEffect(() => registerCommand('sidebar', toggle), [toggle]);
  useWindowEvent('keydown', enterList);
  useWindowEvent('keydown', (event) => {
    const command = commandOf(event, isMac);
    if (!command) return;
    event.preventDefault();
    if (!event.repeat) runCommand(command);
  });
}
