// The entry of the host that a command starts when the app is not running.
import '#shared/no-eval.ts';
import { startHistoryThreadAhead } from '../history/index/index-thread.ts';
import { READS_HISTORY_FLAG } from './wire.ts';

// The index's thread takes nearly as long to load as the rest of the host, so the two load side by side.
if (process.argv.includes(READS_HISTORY_FLAG)) startHistoryThreadAhead();
await import('./windowless.ts');
