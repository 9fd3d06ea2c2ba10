import { z } from 'zod';

/** One call of the contract. The input is checked when it arrives; the output is our own, so it is only typed. */
export interface Call<Input extends z.ZodType = z.ZodType, Output = unknown> {
  input: Input;
  /** Never set: it only carries the type. */
  output?: Output;
}

/** Declares a call: `returns<Turn>().given({ turnId: id })`. */
export function returns<Output>() {
  return {
    given: <Shape extends z.ZodRawShape>(shape: Shape): Call<z.ZodObject<Shape, z.core.$strict>, Output> => ({
      input: z.strictObject(shape),
    }),
  };
}

export type OutputOf<C extends Call> = C extends Call<z.ZodType, infer Output> ? Output : never;

/** Who made a call. */
export interface Caller {
  door: 'window' | 'command';
  /** The environment that the caller's sessions run in. */
  env: Record<string, string | undefined>;
}

/** What a service provides for its part of the contract. */
export type Handlers<Calls extends Record<string, Call>> = {
  [Name in keyof Calls]: (
    input: z.output<Calls[Name]['input']>,
    caller: Caller,
  ) => OutputOf<Calls[Name]> | Promise<OutputOf<Calls[Name]>>;
};

export const id = z.string().min(1).max(200);

export const path = z.string().min(1).max(4096);

/** Without a cursor a page starts at the first step, or with `tail` ends at the last. */
export const paging = {
  cursor: z.int().min(0).optional(),
  limit: z.int().min(1).max(2000).default(200),
  tail: z.boolean().default(false),
};
