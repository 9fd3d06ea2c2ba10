import { Fragment, useEffect, useState } from 'react';
import { whenScrollingRests } from '../../state/frames.ts';
import { CopyButton } from '../../ui/button.tsx';
import { Verbatim } from '../../ui/layout.tsx';
import { highlight, type Lines } from './highlight.ts';

const LONGEST_HIGHLIGHTED = 20_000;
/** A block that is gone again within this time is never coloured, which leaves the processor to a fast scroll. */
const SCROLLS_PAST_MS = 400;

interface Highlighted {
  code: string;
  lines: Lines;
}

export function CodeBlock({ code, language }: { code: string; language: string | null }) {
  const [highlighted, setHighlighted] = useState<Highlighted | null>(null);
  useEffect(() => {
    if (!language || code.length > LONGEST_HIGHLIGHTED) return undefined;
    let isShown = true;
    void whenScrollingRests(SCROLLS_PAST_MS).then(
      async () => isShown && setHighlighted({ code, lines: await highlight(code, language) }),
    );
    return () => void (isShown = false);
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
