// The pane that the plugin shows inside Antigravity's desktop app. `bridge.ts` must load before any state does.
import '#shared/no-eval.ts';
import './bridge.ts';
import '../theme.css';
import { createRoot } from 'react-dom/client';
import { ignoreSecondClicks } from '../ui/double-click.ts';
import { connect } from './antigravity.ts';
import { followLinksInPane } from './navigation.ts';
import { Pane } from './pane.tsx';
import { keepCurrent } from './updates.ts';

ignoreSecondClicks();
followLinksInPane();
void keepCurrent(connect());

const root = document.getElementById('root');
if (root) createRoot(root).render(<Pane />);
