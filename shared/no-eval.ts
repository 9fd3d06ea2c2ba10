import { z } from 'zod';

// zod tries `eval` when the first schema is built, which the page's policy reports as a violation.
z.config({ jitless: true });
