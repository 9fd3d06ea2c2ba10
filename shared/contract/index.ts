import type { z } from 'zod';
import { agyCalls, settingsCalls, type AppChange } from './app.ts';
import type { OutputOf } from './call.ts';
import { guardCalls, type GuardChange } from './guard.ts';
import { historyCalls, type HistoryChange } from './history.ts';
import { handoffCalls, type HandoffChange } from './handoff.ts';
import { usageCalls, type UsageChange } from './usage.ts';
import { sharingCalls, type SharingChange } from './sharing.ts';
import { doctorCalls, type DoctorChange } from './doctor.ts';
import { workspaceCalls, type WorkspaceChange } from './workspace.ts';
import { doorCalls } from './doors.ts';
import { sessionCalls, type SessionChange } from './sessions.ts';

/** Everything that the core can be asked, through any door. */
export const calls = {
  ...agyCalls,
  ...settingsCalls,
  ...sessionCalls,
  ...guardCalls,
  ...historyCalls,
  ...doorCalls,
  ...workspaceCalls,
  ...doctorCalls,
  ...sharingCalls,
  ...usageCalls,
  ...handoffCalls,
};

export type CallName = keyof typeof calls;

export type Input<Name extends CallName> = z.input<(typeof calls)[Name]['input']>;

export type Output<Name extends CallName> = OutputOf<(typeof calls)[Name]>;

export type CallFunction = <Name extends CallName>(name: Name, input: Input<Name>) => Promise<Output<Name>>;

/** A change carries the whole new state of one thing, so applying it twice does no harm. */
export type Change =
  | AppChange
  | SessionChange
  | GuardChange
  | HistoryChange
  | WorkspaceChange
  | SharingChange
  | DoctorChange
  | UsageChange
  | HandoffChange;

export interface Batch {
  /** Differs for each start of a host. */
  hostId: string;
  /** Counts up by one. After a gap, or under a new host, a view loads its state afresh. */
  number: number;
  changes: Change[];
}

/** A door's line to the core, whether that runs in the same process or behind the socket. */
export interface Connection {
  /** Checks the name and the input. Rejects with a `GimbalError`. */
  request(name: string, input: unknown): Promise<unknown>;
  /** Returns the function that ends the subscription. */
  subscribe(listener: (batch: Batch) => void): () => void;
  close(): void;
}

/** The typed face of a connection. */
export function typedCalls(connection: Pick<Connection, 'request'>): CallFunction {
  return (name, input) => connection.request(name, input) as Promise<Output<typeof name>>;
}
