import { X } from "lucide";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./Button";
import { classes } from "./classes";

interface DialogProps {
  title: string;
  onClose: () => void;
  wide?: boolean;
  /** Put its buttons in a `<div class="dialog-actions">`. */
  children: ComponentChildren;
}

/** A modal dialog. Render it while it is open. */
export function Dialog({ title, onClose, wide, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const hadFirstClick = useRef(false);

  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // close() returns the focus to the opener; removing the element would not.
    return () => element?.close();
  }, []);

  // A double click must not answer the question that its first half has just asked.
  const ignoreSecondClick = (event: MouseEvent) => {
    hadFirstClick.current ||= event.detail === 1;
    const isAction = (event.target as Element).closest(".dialog-actions");
    if (event.detail < 2 || (hadFirstClick.current && !isAction)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    event.stopPropagation();
    // Nor must a key that is held down.
    const isTyping = event.target instanceof HTMLTextAreaElement;
    if (event.repeat && event.key === "Enter" && !isTyping) event.preventDefault();
  };

  return (
    <dialog
      ref={dialog}
      class={classes("dialog", wide && "dialog-wide")}
      aria-labelledby={titleId}
      onCancel={onClose}
      onKeyDown={onKeyDown}
      onClickCapture={ignoreSecondClick}
      onMouseDown={(event) => event.target === event.currentTarget && event.detail < 2 && onClose()}
    >
      <div class="dialog-body">
        <h2 id={titleId}>{title}</h2>
        {children}
        <IconButton icon={X} label="Close" class="dialog-close" small onClick={onClose} />
      </div>
    </dialog>
  );
}
