import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { classes } from "./classes";

/** In the viewport's coordinates, as a mouse event's `clientX` and `clientY` are. */
export interface Point {
  x: number;
  y: number;
}

interface PopoverProps {
  /** The control that opened it, or the point that was clicked. */
  anchor: HTMLElement | Point;
  align?: "start" | "end";
  onClose: () => void;
  class?: string;
  children: ComponentChildren;
}

const MARGIN = 6;

function place(panel: HTMLElement, anchor: HTMLElement | Point, align: "start" | "end"): void {
  const around =
    anchor instanceof HTMLElement
      ? anchor.getBoundingClientRect()
      : new DOMRect(anchor.x, anchor.y);
  const { offsetWidth: width, offsetHeight: height } = panel;
  const left = align === "end" ? around.right - width : around.left;
  const fitsBelow = around.bottom + height + 2 * MARGIN <= innerHeight;
  const top = fitsBelow ? around.bottom + MARGIN : around.top - height - MARGIN;
  panel.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - width - MARGIN))}px`;
  panel.style.top = `${Math.max(MARGIN, top)}px`;
}

/** A floating panel. Escape or a press outside closes it, and the focus goes back where it was. */
export function Popover({ anchor, align = "start", onClose, ...rest }: PopoverProps) {
  const panel = useRef<HTMLDivElement>(null);
  const opener = useRef(document.activeElement);

  useLayoutEffect(() => {
    if (panel.current) place(panel.current, anchor, align);
  });

  useLayoutEffect(() => {
    const closeIfOutside = ({ target }: Event) => {
      const isInside = (part: unknown) => part instanceof Node && part.contains(target as Node);
      if (!isInside(panel.current) && !isInside(anchor)) onClose();
    };
    const closeOnEscape = (event: KeyboardEvent) => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      event.stopPropagation();
      onClose();
    };
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    document.addEventListener("pointerdown", closeIfOutside, options);
    document.addEventListener("keydown", closeOnEscape, options);
    addEventListener("resize", onClose, options);
    return () => listening.abort();
  }, [anchor, onClose]);

  useLayoutEffect(() => {
    const element = panel.current;
    return () => {
      const focused = document.activeElement;
      const focusIsLost = focused === document.body || element?.contains(focused);
      if (focusIsLost && opener.current instanceof HTMLElement) opener.current.focus();
    };
  }, []);

  return (
    <div ref={panel} class={classes("popover", rest.class)}>
      {rest.children}
    </div>
  );
}
