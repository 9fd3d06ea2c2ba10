import type { Session } from '#shared/sessions.ts';
import { baseName } from '../ui/format.ts';

/** Null for a session that works in a scratch folder, which is named after it. */
export const projectOf = ({ id, project }: Session): string | null => (baseName(project) === id ? null : project);

export const projectName = (folder: string | null): string => (folder === null ? 'No folder' : baseName(folder));
