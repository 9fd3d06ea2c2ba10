// All that the cockpit's first frame does without. It is built as one file, which `use-deferred-parts.ts` loads.
export { ConversationDialogs } from '../features/conversation/dialogs.tsx';
export { DoctorDrawer } from '../features/doctor/doctor-drawer.tsx';
export { DamagedData } from '../features/first-run/damaged-data.tsx';
export { QuickTask } from '../features/quick-task/quick-task.tsx';
export { Sheet } from './palette/sheet.tsx';
export { OtherView } from './views.tsx';
