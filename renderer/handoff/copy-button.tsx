import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { Button } from '../ui/button.tsx';
import { attempt } from '../ui/toast.tsx';

/** With a label, for where copying is the point of the screen. */
export function LabelledCopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <Button icon={copied ? Check : Copy} onClick={() => attempt(copy())}>
      {copied ? 'Copied' : label}
    </Button>
  );
}
