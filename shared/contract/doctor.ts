import { z } from 'zod';
import type { DoctorReport, LiveReport } from '../doctor.ts';
import { id, returns } from './call.ts';

export const doctorCalls = {
  /** The last report if it still holds, or else a new one. From then on, a change of agy's binary brings another. */
  'doctor.status': returns<DoctorReport>().given({}),
  /** Spends no quota. */
  'doctor.run': returns<DoctorReport>().given({}),
  /** Spends quota, so the caller shows `LIVE_NOTICE` first. It stops when the caller goes away. */
  'doctor.live': returns<LiveReport>().given({ confirmed: z.literal(true), model: id.optional() }),
  'doctor.stopLive': returns<null>().given({}),
};

export type DoctorChange =
  | { type: 'doctor'; report: DoctorReport }
  /** What the live test is doing; null when it has ended. */
  | { type: 'doctor-live'; activity: string | null };
