import { CircleAlert, X } from 'lucide-react';
import { create } from 'zustand';
import { messageOf } from '#shared/errors.ts';

const useMessage = create<{ text: string | null }>(() => ({ text: null }));

/** Runs an action that has no place of its own for an error. A failure shows until it is dismissed. */
export function attempt(action: Promise<unknown>): void {
  action.catch((error: unknown) => useMessage.setState({ text: messageOf(error) }));
}

export function Toast() {
  const text = useMessage((state) => state.text);
  if (text === null) return null;
  return (
    <div role="alert" className="popup fixed top-14 right-4 z-30 ml-4 flex max-w-md items-start gap-2.5 p-3">
      <CircleAlert className="mt-0.75 text-danger" />
      <p className="line-clamp-8 wrap-anywhere">{text}</p>
      <button
        type="button"
        aria-label="Dismiss"
        className="-m-0.5 rounded p-1.25 text-faint hover:bg-hover"
        onClick={() => useMessage.setState({ text: null })}
      >
        <X />
      </button>
    </div>
  );
}
