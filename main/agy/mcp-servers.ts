import type { McpServer } from '#shared/mcp-servers.ts';
import type { DriverEvent } from './driver.ts';

/** Tells the user which of their editor's servers agy will not have. */
export function serversLeftOut(servers: McpServer[], why: string): DriverEvent[] {
  if (servers.length === 0) return [];
  const text = `These MCP servers were not passed to agy, as ${why}: ${servers.map(({ name }) => name).join(', ')}.`;
  return [{ type: 'step', body: { kind: 'error', severity: 'warning', text } }];
}
