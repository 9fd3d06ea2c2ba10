import type { DoctorReport } from '#shared/doctor.ts';
import { call } from '../state/connection.ts';
import type { Source } from '../state/feed.ts';

export const doctorSource = (): Source<DoctorReport> => ({
  load: () => call('doctor.status', {}),
  apply: (report, changes) => changes.findLast((change) => change.type === 'doctor')?.report ?? report,
  // The core checks again only if the change is one that matters, such as agy being found at last.
  staleAfter: ({ type }) => type === 'settings' || type === 'agy-catalog',
});
