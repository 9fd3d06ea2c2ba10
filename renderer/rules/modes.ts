import { Eye, FilePen, Map, ShieldCheck, Zap, type LucideIcon } from 'lucide-react';
import type { Mode } from '#shared/guard.ts';

export const MODE_LOOKS: Record<Mode, { label: string; description: string; icon: LucideIcon }> = {
  agent: { label: 'Agent', description: 'Asks before edits and commands', icon: ShieldCheck },
  accept_edits: { label: 'Accept edits', description: 'Edits freely, asks before commands', icon: FilePen },
  plan: { label: 'Plan', description: 'No edits, asks before commands', icon: Map },
  dont_ask: { label: 'Don’t ask', description: 'Reads, and denies what would ask', icon: Eye },
  bypass: { label: 'Bypass', description: 'Runs everything that the rules allow', icon: Zap },
};
