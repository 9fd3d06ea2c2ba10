import { Circle, CircleCheck, CircleDot, type LucideIcon } from 'lucide-react';
import { memo, use, type ComponentProps } from 'react';
import {
  Streamdown,
  useIsCodeFenceIncomplete,
  type Components,
  type ExtraProps,
  type StreamdownProps,
} from 'streamdown';
import type { TaskState } from '#shared/markdown-tasks.ts';
import { CodeBlock } from './code-block.tsx';
import { Diagram } from './markdown-diagram.tsx';
import { rehypeAntigravity, slidesOf, toStandardMarkdown } from './markdown-dialect.ts';
import { Image, Link } from './markdown-link.tsx';
import { piecesOf } from './pieces.ts';

/** Antigravity pages through the slides. Here they follow each other, so that scrolling and search reach them all. */
function Carousel({ text }: { text: string }) {
  return (
    <div className="divide-y rounded-md border">
      {slidesOf(text).map((slide, at) => (
        <div key={at} className="p-3">
          <Piece text={slide} streaming={false} />
        </div>
      ))}
    </div>
  );
}

function Fence({ node }: ExtraProps) {
  const isGrowing = useIsCodeFenceIncomplete();
  const [code] = node?.children ?? [];
  if (code?.type !== 'element') return null;
  const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
  const language = /language-([^,]+)/.exec(String(code.properties.className))?.[1] ?? null;
  if (language === 'mermaid' && !isGrowing) return <Diagram source={text.trim()} />;
  if (language === 'carousel' && !isGrowing) return <Carousel text={text} />;
  return <CodeBlock code={text.replace(/\n$/, '')} language={language} />;
}

const TASK_ICONS: Record<TaskState, { Icon: LucideIcon; label: string; colour: string }> = {
  open: { Icon: Circle, label: 'Open', colour: 'text-faint' },
  'in-progress': { Icon: CircleDot, label: 'In progress', colour: 'text-accent' },
  done: { Icon: CircleCheck, label: 'Done', colour: 'text-ok' },
};

function Item({ id, children, 'data-task': state }: ComponentProps<'li'> & { 'data-task'?: TaskState }) {
  if (!state) return <li id={id}>{children}</li>;
  const { Icon, label, colour } = TASK_ICONS[state];
  return (
    <li data-task={state} className="relative list-none">
      {/* oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- the icon is an SVG element */}
      <Icon role="img" aria-label={label} className={`absolute top-[calc(0.5lh-7px)] -left-5 ${colour}`} />
      {children}
    </li>
  );
}

// Plain elements take the place of Streamdown's own, so that prose.css decides how they look.
const PLAIN = 'p h1 h2 h3 h4 h5 h6 ul ol hr strong blockquote code thead tbody tr th td sup sub section';

const COMPONENTS = {
  ...Object.fromEntries(PLAIN.split(' ').map((tag) => [tag, tag])),
  a: Link,
  img: Image,
  li: Item,
  pre: Fence,
  table: ({ children }: ComponentProps<'table'>) => (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- so that the keyboard can scroll it
    <table tabIndex={0}>{children}</table>
  ),
} as Components;

/** These replace Streamdown's default plugins, so raw HTML is never parsed. */
const PLUGINS = [rehypeAntigravity];

const ALERT_MARK = /\[![a-z]+\]/i;

let pluginsWithAlerts: Promise<StreamdownProps['rehypePlugins']> | undefined;

/** The alerts plugin brings all of GitHub's icons, so it is loaded only for text that has an alert. */
const loadPluginsWithAlerts = () =>
  (pluginsWithAlerts ??= import('rehype-github-alerts').then(({ rehypeGithubAlerts }) => [
    ...PLUGINS,
    rehypeGithubAlerts,
  ]));

interface TextProps {
  text: string;
  streaming: boolean;
}

/** Streamdown would split the text into blocks with a second parser, whose first use stalls the window. Pieces do that job. */
const asOneBlock = (text: string) => [text];

const Piece = memo(function Piece({ text, streaming }: TextProps) {
  const plugins = ALERT_MARK.test(text) ? use(loadPluginsWithAlerts()) : PLUGINS;
  return (
    <Streamdown
      className="space-y-2.5 not-first:mt-2.5"
      components={COMPONENTS}
      rehypePlugins={plugins}
      mode={streaming ? 'streaming' : 'static'}
      parseMarkdownIntoBlocksFn={asOneBlock}
    >
      {toStandardMarkdown(text)}
    </Streamdown>
  );
});

export default function MarkdownRendered({ text, streaming }: TextProps) {
  const pieces = streaming ? piecesOf(text) : [text];
  return pieces.map((piece, at) => <Piece key={at} text={piece} streaming={streaming && at === pieces.length - 1} />);
}
