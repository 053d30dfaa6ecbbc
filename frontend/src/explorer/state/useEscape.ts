import { useEffect, useRef } from "preact/hooks";

/** Menus, dialogs and fields with text in them keep Escape for themselves. */
export function useEscape(action: () => void): void {
  const latest = useRef(action);
  latest.current = action;
  useEffect(() => {
    const onKeyDown = ({ key, target, defaultPrevented }: KeyboardEvent) => {
      const clearing =
        target instanceof HTMLInputElement && target.type === "search" && target.value;
      if (key === "Escape" && !defaultPrevented && !clearing) latest.current();
    };
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
}
