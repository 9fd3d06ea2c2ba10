import { app } from 'electron';
import type { CallFunction, Change } from '#shared/contract/index.ts';
import type { Settings } from '#shared/settings.ts';
import { trayIcon } from '../icons.ts';
import type { Windows } from '../windows/windows.ts';
import type { Activity } from './activity.ts';
import { AlertDetector, type Alert } from './alerts.ts';
import { composeNotification } from './compose-notification.ts';
import { notify, watchDelivery } from './notifications.ts';
import { batchBursts } from './pacing.ts';

interface Dependencies {
  activity: Activity;
  windows: Windows;
  call: CallFunction;
  /** Gets the note for Settings while the system refuses notifications, and null once it shows one. */
  onProblem: (problem: string | null) => void;
}

/** An older conversation raises an alert only once something new happens in it. */
const NEWEST = 200;

function describeRefusal(failure: string): string {
  const refused = `The system did not show a notification (${failure})`;
  return app.dock
    ? `${refused}, so the Dock icon bounces instead. macOS shows them only for a signed app that is allowed to in System Settings.`
    : `${refused}, so the taskbar button flashes instead.`;
}

/** Notifications, the dock's badge and the taskbar's flash. */
export class Notifier {
  readonly #deps: Dependencies;
  readonly #detector: AlertDetector;
  readonly #addToBatch = batchBursts<Alert>((alerts) => this.#notify(alerts));
  readonly #awaitingAnswers = new Set<{ requestIds: string[]; withdraw: () => void }>();
  #level: Settings['notifications'] = 'all';
  #followsOutside = false;
  #badge = 0;

  constructor(deps: Dependencies) {
    this.#deps = deps;
    this.#detector = new AlertDetector(deps.activity);
    watchDelivery((failure) => {
      deps.onProblem(failure === null ? null : describeRefusal(failure));
      if (failure !== null) this.#askForAttention();
    });
  }

  get followsOutside(): boolean {
    return this.#followsOutside;
  }

  /** Call it again when the plugin is installed or removed. */
  async configure({ notifications, notifyOutside }: Settings): Promise<void> {
    this.#level = notifications;
    this.#detector.reportsGuesses = notifyOutside;
    const follows = notifyOutside || this.#deps.activity.hasPlugin;
    if (follows === this.#followsOutside) return;
    this.#followsOutside = follows;
    const conversations = follows
      ? (await this.#deps.call('conversations.list', { limit: NEWEST })).conversations
      : null;
    this.#detector.followOutside(this.#followsOutside ? conversations : null, Date.now());
  }

  /** Call it after `Activity.apply` has had the same changes. */
  take(changes: Change[]): void {
    const { requests, inbox } = this.#deps.activity;
    for (const alert of changes.flatMap((change) => this.#detector.detect(change))) this.#addToBatch(alert);
    for (const shown of this.#awaitingAnswers) {
      if (shown.requestIds.some((id) => requests.has(id))) continue;
      shown.withdraw();
      this.#awaitingAnswers.delete(shown);
    }
    if (inbox.length !== this.#badge) this.#showBadge(inbox.length);
    if (requests.size === 0 && changes.some(({ type }) => type === 'request-settled')) this.#stopFlashing();
  }

  /** Called on quitting, so that the turns it interrupts raise no notification. */
  silence(): void {
    this.#level = 'off';
  }

  #notify(alerts: Alert[]): void {
    const { activity, windows } = this.#deps;
    if (this.#level === 'off') return;
    const content = composeNotification(alerts, {
      inView: windows.inView,
      isOpen: (id) => activity.requests.has(id),
      wantsResults: this.#level === 'all',
    });
    if (!content) return;
    const withdraw = notify(content, () => windows.show(content.route));
    if (content.requestIds.length > 0) this.#awaitingAnswers.add({ requestIds: content.requestIds, withdraw });
    if (content.needsAnswer) this.#askForAttention();
  }

  #askForAttention(): void {
    const { windows } = this.#deps;
    if (windows.inView !== null) return;
    if (app.dock) app.dock.bounce('informational');
    else windows.latest?.flashFrame(true);
  }

  #stopFlashing(): void {
    for (const window of this.#deps.windows.all) window.flashFrame(false);
  }

  #showBadge(count: number): void {
    this.#badge = count;
    app.setBadgeCount(count);
    if (count === 0) this.#stopFlashing();
    if (process.platform !== 'win32') return;
    for (const window of this.#deps.windows.all) {
      window.setOverlayIcon(count > 0 ? trayIcon('needs-you') : null, count > 0 ? `${count} in the Inbox` : '');
    }
  }
}
