import '#shared/no-eval.ts';
// These ask for their data as they load, so that it arrives while the rest of the code loads.
import './state/conversations.ts';
import './state/store.ts';
import './fonts.css';
import './theme.css';
import { createRoot } from 'react-dom/client';
import { listenToDesktop } from './app/palette/run-command.ts';
import { App } from './app/app.tsx';
import { ignoreSecondClicks } from './ui/double-click.ts';

listenToDesktop();
ignoreSecondClicks();

const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
