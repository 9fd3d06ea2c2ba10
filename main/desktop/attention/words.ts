import type { Request } from '#shared/requests.ts';
import type { Session, TurnStatus } from '#shared/sessions.ts';
import { oneLine } from '../plain-text.ts';

export const STATUS_WORDS: Record<TurnStatus, string> = {
  queued: 'Queued',
  running: 'Running',
  completed: 'Completed',
  denied: 'Denied',
  failed: 'Failed',
  cancelled: 'Stopped',
  timeout: 'Timed out',
  interrupted: 'Interrupted',
};

export const folderName = (folder: string | null): string =>
  oneLine(folder?.split(/[\\/]/).findLast(Boolean) ?? 'No folder', 30);

/** A session without a project works in a scratch folder that is named after it. */
export const projectName = (session: Session | undefined): string =>
  folderName(session && !session.project.endsWith(session.id) ? session.project : null);

export function describeRequest(request: Request): { need: string; subject: string } {
  switch (request.kind) {
    case 'approval':
      return { need: 'Approval needed', subject: request.subject || request.tool };
    case 'question':
      return { need: 'Question', subject: request.fields[0]?.title || request.message };
    case 'trust':
      return { need: 'Trust this folder?', subject: request.folder };
  }
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
