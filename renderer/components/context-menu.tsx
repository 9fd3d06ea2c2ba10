import { Menu as Base } from '@base-ui/react/menu';
import { cloneElement, useState, type HTMLAttributes, type MouseEvent, type ReactElement, type ReactNode } from 'react';

/**
 * Gives `children` a menu of `MenuItem`s, which opens on a right-click or with the keyboard's menu key. The menu exists
 * only while it is open: one for each row of a list would cost more than the rows.
 */
export function ContextMenu({ items, children }: { items: ReactNode; children: ReactElement }) {
  const [anchor, setAnchor] = useState<Pick<Element, 'getBoundingClientRect'> | null>(null);
  function onContextMenu(event: MouseEvent): void {
    event.preventDefault();
    event.stopPropagation();
    const point = new DOMRect(event.clientX, event.clientY);
    setAnchor({ getBoundingClientRect: () => point });
  }
  return (
    <>
      {cloneElement(children as ReactElement<HTMLAttributes<HTMLElement>>, { onContextMenu })}
      {anchor && (
        <Base.Root open onOpenChange={() => setAnchor(null)}>
          <Base.Portal>
            <Base.Positioner anchor={anchor} positionMethod="fixed" align="start">
              <Base.Popup
                aria-label="Actions"
                className="popup max-h-(--available-height) min-w-44 overflow-y-auto p-1"
              >
                {items}
              </Base.Popup>
            </Base.Positioner>
          </Base.Portal>
        </Base.Root>
      )}
    </>
  );
}
