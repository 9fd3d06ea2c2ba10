import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleStop,
  CircleX,
  ClockAlert,
  Hand,
  LoaderCircle,
  Unplug,
} from 'lucide-react';
import type { TurnStatus } from '#shared/sessions.ts';
import type { ToolStatus } from '#shared/steps.ts';
import type { Status } from '../ui/status.tsx';

export const NEEDS_YOU: Status = { label: 'Needs you', icon: Hand, tone: 'warn' };

export const TURN_STATUS: Record<TurnStatus, Status> = {
  queued: { label: 'Queued', icon: CircleDashed, tone: 'neutral' },
  running: { label: 'Running', icon: LoaderCircle, tone: 'accent' },
  completed: { label: 'Completed', icon: CircleCheck, tone: 'ok' },
  denied: { label: 'Denied', icon: Ban, tone: 'warn' },
  failed: { label: 'Failed', icon: CircleX, tone: 'danger' },
  cancelled: { label: 'Stopped', icon: CircleStop, tone: 'neutral' },
  timeout: { label: 'Timed out', icon: ClockAlert, tone: 'danger' },
  interrupted: { label: 'Interrupted', icon: Unplug, tone: 'warn' },
};

export const TOOL_STATUS: Record<ToolStatus, Status> = {
  running: TURN_STATUS.running,
  done: { label: 'Done', icon: CircleCheck, tone: 'neutral' },
  failed: TURN_STATUS.failed,
  denied: TURN_STATUS.denied,
  interrupted: TURN_STATUS.interrupted,
};
