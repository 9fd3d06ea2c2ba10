// Import this before any schema. zod otherwise compiles each with `eval` at its first use, which a page's policy reports
// as a violation, and which costs more than it saves on inputs as small as ours.
import { config } from 'zod/mini';

config({ jitless: true });
