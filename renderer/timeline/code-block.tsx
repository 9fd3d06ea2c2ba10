import type { HighlightOptions } from '@streamdown/code';
import { Fragment, useEffect, useState } from 'react';
import type { HighlightResult } from 'streamdown';
import { CopyButton } from '../ui/button.tsx';
import { Verbatim } from '../ui/layout.tsx';
import { attempt } from '../ui/toast.tsx';
import { CODE_THEMES } from './code-themes.ts';

const LONGEST_HIGHLIGHTED = 20_000;

interface Highlighted {
  code: string;
  lines: HighlightResult['tokens'];
}

async function highlight(code: string, name: string, show: (result: Highlighted) => void): Promise<void> {
  const { code: highlighter } = await import('@streamdown/code');
  // A language that it does not know is left plain.
  const language = name as HighlightOptions['language'];
  const take = ({ tokens }: HighlightResult) => show({ code, lines: tokens });
  const cached = highlighter.highlight({ code, language, themes: [CODE_THEMES.light, CODE_THEMES.dark] }, take);
  if (cached) take(cached);
}

export function CodeBlock({ code, language }: { code: string; language: string | null }) {
  const [highlighted, setHighlighted] = useState<Highlighted | null>(null);
  useEffect(() => {
    if (language && code.length <= LONGEST_HIGHLIGHTED) attempt(highlight(code, language, setHighlighted));
  }, [code, language]);

  // While code streams in, what is coloured already stays so, and the new end follows plain.
  const done = highlighted && code.startsWith(highlighted.code) ? highlighted : { code: '', lines: [] };
  return (
    <figure className="group/code relative">
      <Verbatim className="py-2.5 leading-5">
        {done.lines.map((tokens, line) => (
          <Fragment key={line}>
            {line > 0 && '\n'}
            {tokens.map(({ content, htmlStyle }, at) => (
              <span key={at} style={{ color: `light-dark(${htmlStyle?.color}, ${htmlStyle?.['--shiki-dark']})` }}>
                {content}
              </span>
            ))}
          </Fragment>
        ))}
        {code.slice(done.code.length)}
      </Verbatim>
      <CopyButton
        text={code}
        label="Copy code"
        className="absolute top-1.5 right-1.5 bg-sunken opacity-0 group-hover/code:opacity-100 focus-visible:opacity-100"
      />
    </figure>
  );
}
