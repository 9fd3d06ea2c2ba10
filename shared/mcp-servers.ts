import { z } from 'zod';

const pairs = z.array(z.object({ name: z.string(), value: z.string() })).default([]);

/** An MCP server as an editor describes it over ACP. It may hold secrets, so it is never stored. */
export const mcpServer = z.union([
  z.object({ type: z.enum(['http', 'sse']), name: z.string(), url: z.string(), headers: pairs }),
  z.object({ name: z.string(), command: z.string(), args: z.array(z.string()).default([]), env: pairs }),
]);

export type McpServer = z.infer<typeof mcpServer>;
