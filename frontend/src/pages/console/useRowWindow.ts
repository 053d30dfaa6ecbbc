import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** In pixels, as in console.css. */
export const ROW_HEIGHT = 30;
/** The window moves by this many rows, and keeps as many beyond each edge of the screen. */
const STEP = 20;

/** The rows worth laying out, of a list too long to lay out whole. Give `scroller` to its box. */
export function useRowWindow(count: number) {
  const scroller = useRef<HTMLElement>(null);
  const [step, setStep] = useState(0);

  useLayoutEffect(() => {
    const box = scroller.current;
    const follow = () => setStep(Math.floor((box?.scrollTop ?? 0) / ROW_HEIGHT / STEP));
    box?.addEventListener("scroll", follow, { passive: true });
    return () => box?.removeEventListener("scroll", follow);
  }, []);

  const onScreen = Math.ceil(innerHeight / ROW_HEIGHT);
  const first = Math.max(0, (step - 1) * STEP);
  return { scroller, first, end: Math.min(count, (step + 2) * STEP + onScreen) };
}
