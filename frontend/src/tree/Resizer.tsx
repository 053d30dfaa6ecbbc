import { useLayoutEffect, useRef, useState } from "preact/hooks";

const KEY = "headwater.tree-width";
const [LEAST, MOST, STEP] = [180, 640, 16];

const within = (width: number) => Math.round(Math.min(Math.max(width, LEAST), MOST));

/** A browser may refuse storage, and the width then lasts until the page is loaded again. */
function remembered(): number | null {
  try {
    const width = Number(localStorage.getItem(KEY));
    return width ? within(width) : null;
  } catch {
    return null;
  }
}

function remember(width: number | null): void {
  try {
    if (width) localStorage.setItem(KEY, String(width));
    else localStorage.removeItem(KEY);
  } catch {}
}

/** The tree's right edge, which is dragged or moved with the arrow keys. */
export function Resizer() {
  const edge = useRef<HTMLHRElement>(null);
  const [chosen, setChosen] = useState(remembered);
  const [width, setWidth] = useState(LEAST);

  useLayoutEffect(() => {
    const { style } = document.documentElement;
    style.setProperty("--tree-width", chosen ? `min(${chosen}px, 50vw)` : null);
    setWidth(edge.current?.parentElement?.offsetWidth ?? LEAST);
  }, [chosen]);

  const choose = (wanted: number | null) => {
    const next = wanted === null ? null : within(wanted);
    setChosen(next);
    remember(next);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const wanted = {
      ArrowLeft: width - STEP,
      ArrowRight: width + STEP,
      Home: LEAST,
      End: MOST,
      Enter: null,
    }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    choose(wanted);
  };

  return (
    <hr
      ref={edge}
      class="tree-resizer"
      aria-label="Width of the master catalog"
      aria-orientation="vertical"
      aria-valuemin={LEAST}
      aria-valuemax={MOST}
      aria-valuenow={width}
      title="Drag to resize, or double-click to reset"
      tabIndex={0}
      onKeyDown={onKeyDown}
      onDblClick={() => choose(null)}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId)) choose(event.clientX);
      }}
    />
  );
}
