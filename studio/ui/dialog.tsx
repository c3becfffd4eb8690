import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./buttons";

interface DialogProps {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}

/** It is open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current as HTMLDialogElement;
    element.showModal();
    return () => element.close(); // which gives the focus back
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} closedby="any" onClose={onClose}>
      <div class="bar">
        <h2 id={id}>{title}</h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </div>
      {children}
    </dialog>
  );
}
