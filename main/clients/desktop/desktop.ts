import { join } from 'node:path';
import { app } from 'electron';
import { COMMANDS, isAppCommand, type AppCommand, type CommandId } from '#shared/commands.ts';
import type { Channel, DesktopStatus, WindowEvent } from '#shared/contract/desktop.ts';
import { typedCalls, type Change } from '#shared/contract/index.ts';
import { messageOf } from '#shared/errors.ts';
import type { Settings } from '#shared/settings.ts';
import type { CoreThread } from '../connection/core-thread.ts';
import { Activity } from './attention/activity.ts';
import { notify } from './attention/notifications.ts';
import { Notifier } from './attention/notifier.ts';
import { trayContent, type TrayAction } from './attention/tray-menu.ts';
import { createTray } from './attention/tray.ts';
import type { Intent } from './intent.ts';
import { fillDemo, type Launch } from './launch.ts';
import { Lifetime } from './lifetime.ts';
import { log, logAs } from './log.ts';
import { HOME, newTaskRoute, WELCOME } from './routes.ts';
import { watchQuotaResets } from './quota-reminders.ts';
import { systemSettings } from './system-settings.ts';
import { startUpdates, type Updates } from './updates.ts';
import { LayoutFile } from './windows/layout.ts';
import { batchForWindow } from './windows/batch.ts';
import type { AppWindow } from './windows/window.ts';
import { Windows } from './windows/windows.ts';

/** The quota's lines count down. */
const QUOTA_REDRAW_MS = 60_000;

/** Joins the core to the windows, the tray and the system. The app must be ready. */
export class Desktop {
  readonly launch: Launch;
  readonly core: CoreThread;
  readonly windows: Windows;
  status: DesktopStatus = { problems: {}, update: null };
  readonly #call = typedCalls({ request: (name, input) => this.core.request(name, input) });
  readonly #activity = new Activity();
  readonly #notifier: Notifier;
  readonly #lifetime: Lifetime;
  readonly #applyToSystem: ReturnType<typeof systemSettings>;
  readonly #drawTray = createTray((action) => this.#act(action));
  readonly #connected: Promise<void>;
  #closed: Promise<void> | null = null;
  #settings: Settings | null = null;
  #updates: Updates | null = null;

  constructor(launch: Launch, core: CoreThread, startedAtLogin: boolean) {
    this.launch = launch;
    this.core = core;
    const layout = new LayoutFile(join(app.getPath('userData'), 'windows.json'), logAs('The layout of the windows'));
    const windows = (this.windows = new Windows(layout, launch.demo ? HOME : WELCOME));
    const activity = this.#activity;
    this.#notifier = new Notifier({
      activity,
      windows,
      call: this.#call,
      onProblem: (problem) => this.#noteDelivery(problem),
    });
    watchQuotaResets({ activity, windows, call: this.#call, notify, log: logAs('A quota reminder failed') });
    this.#lifetime = new Lifetime({
      activity,
      windows,
      isHost: () => core.isHost,
      busyTerminals: async () => (await this.#call('terminal.busy', {})).map(({ title }) => title),
      wantsTray: () => !launch.demo && (this.#settings?.stayInTray ?? false),
      onQuit: () => {
        windows.freeze();
        this.#notifier.silence();
      },
      shutDown: () => this.shutDownCore(),
    });
    const onShortcut = () => this.run('quickTask');
    this.#applyToSystem = systemSettings({ isDemo: launch.demo !== null, startedAtLogin, onShortcut });
    this.#redraw();
    setInterval(() => this.#activity.quota && this.#redraw(), QUOTA_REDRAW_MS);
    // `windows` hears of each of these only after the app has.
    const paceSoon = () => setImmediate(() => this.#paceHistory());
    app.on('browser-window-created', (_, frame) => {
      frame.once('closed', paceSoon);
      paceSoon();
    });
    // A window shows the failure too, as the answer to its first call.
    this.#connected = this.#connect().catch(logAs('The core did not start'));
    this.#connected.then(() => fillDemo(launch, this.#call)).catch(logAs('The demo’s Inbox was not filled'));
    if (!launch.demo) this.#startUpdates().catch(logAs('Updates did not start'));
  }

  async follow(intent: Intent): Promise<void> {
    if (intent.type === 'quick') return this.run('quickTask');
    if (intent.type === 'route') return void this.windows.show(intent.route);
    if (intent.type === 'hidden' && (await this.#connected.then(() => this.#lifetime.isReachable()))) return;
    this.windows.show(intent.type === 'folder' ? newTaskRoute(intent.folder) : undefined);
  }

  run(command: CommandId): void {
    if (isAppCommand(command)) return this.#appCommands[command]();
    const { place } = COMMANDS[command];
    const window = this.windows.focused ?? this.windows.show(place);
    window.tell({ type: 'command', command });
  }

  update(): void {
    if (this.status.update?.state === 'ready') void this.#lifetime.leave(() => this.#updates?.install());
    else this.#updates?.check();
  }

  shutDownCore(): Promise<void> {
    return (this.#closed ??= this.#connected.then(() => this.core.shutdown()));
  }

  readonly #appCommands: Record<AppCommand, () => void> = {
    newWindow: () => this.windows.openCockpit(),
    onTop: () => this.windows.showOnly('on-top'),
    quickTask: () => {
      this.windows.showOnly('quick');
      if (process.platform === 'darwin') app.focus({ steal: true });
    },
    quit: () => void this.#lifetime.leave(),
  };

  #act(action: TrayAction): void {
    const send = (call: Promise<unknown>) =>
      call.catch((error: unknown) =>
        notify({ title: 'That did not work', body: messageOf(error) }, () => this.windows.show()),
      );
    switch (action.type) {
      case 'show':
        return void this.windows.show(action.route);
      case 'command':
        return this.run(action.command);
      case 'answer':
        return void send(
          this.#call('requests.answer', { requestId: action.requestId, answer: { choice: action.choice } }),
        );
      case 'stop':
        return void send(this.#call('sessions.cancel', { sessionId: action.sessionId }));
      case 'update':
        return this.update();
    }
  }

  /** Tells the core which sessions the windows show. Until it hears, it takes all to be shown. */
  announceWatched(): void {
    const sessionIds = new Set<string>();
    this.windows.each(({ watchedSessions }) => watchedSessions.forEach((id) => sessionIds.add(id)));
    this.#call('sessions.watchOnly', { sessionIds: [...sessionIds] }).catch((error: unknown) => {
      if (!this.#closed) log('The core did not hear which sessions are shown', error);
    });
  }

  async #connect(): Promise<void> {
    this.core.subscribe((batch) => {
      this.#relay(({ watchedSessions }) => ({ type: 'batch', batch: batchForWindow(batch, watchedSessions) }));
      this.#take(batch.changes);
    });
    this.core.onReconnect(() => {
      this.#relay(() => ({ type: 'reconnected' }));
      this.#load().catch(logAs('The new host did not answer'));
    });
    await this.#load();
  }

  async #load(): Promise<void> {
    this.#configure(await this.#call('settings.get', {}));
    this.announceWatched();
    await this.#activity.load(this.#call);
    this.#followOutside();
    this.#notifier.take(this.#activity.waiting.map((request) => ({ type: 'request', request })));
    this.#redraw();
  }

  #relay(eventFor: (window: AppWindow) => WindowEvent): void {
    this.windows.each((window) => {
      if (window.frame.isDestroyed() || window.frame.webContents.isDestroyed()) return;
      window.frame.webContents.send('gimbal:event' satisfies Channel, JSON.stringify(eventFor(window)));
    });
  }

  #take(changes: Change[]): void {
    const applied = changes.filter((change) => this.#activity.apply(change));
    for (const change of changes) if (change.type === 'settings') this.#configure(change.settings);
    if (changes.some(({ type }) => type === 'plugin')) this.#followOutside();
    this.#notifier.take(changes);
    if (applied.length > 0) this.#redraw();
  }

  #configure(settings: Settings): void {
    this.#settings = settings;
    const { notifications } = this.status.problems;
    this.#report({ problems: { ...this.#applyToSystem(settings), notifications } });
    this.#followOutside();
  }

  #followOutside(): void {
    if (!this.#settings) return;
    this.#notifier.configure(this.#settings).catch(logAs('Other conversations cannot be followed'));
    this.#paceHistory();
  }

  /** Without a window, only notifications and the plugin have a use for the state of Antigravity's conversations. */
  #paceHistory(): void {
    if (!this.#settings || this.#closed) return;
    const paused = this.windows.all.length === 0 && !this.#notifier.followsOutside;
    this.#call('history.pause', { paused }).catch((error: unknown) => {
      if (!this.#closed) log('History could not be paused or resumed', error);
    });
  }

  #noteDelivery(problem: string | null): void {
    const { problems } = this.status;
    if (problem !== (problems.notifications ?? null))
      this.#report({ problems: { ...problems, notifications: problem ?? undefined } });
  }

  #report(part: Partial<DesktopStatus>): void {
    const status = (this.status = { ...this.status, ...part });
    this.windows.each((window) => window.tell({ type: 'status', status }));
  }

  #redraw(): void {
    const { update } = this.status;
    this.#drawTray(
      trayContent(this.#activity, { now: Date.now(), update: update?.state === 'ready' ? update.version : null }),
    );
    this.#lifetime.review();
  }

  async #startUpdates(): Promise<void> {
    this.#updates = await startUpdates((update) => {
      this.#report({ update });
      this.#redraw();
    });
  }
}
