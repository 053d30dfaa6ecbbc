import type { Row } from "./rows";

export type KeyEffect = { focus: Row } | { toggle: Row } | undefined;

const focusOn = (row: Row | undefined): KeyEffect => row && { focus: row };

/** What a key does on `rows[index]`, after the ARIA tree pattern. */
export function effectOfKey(key: string, rows: Row[], index: number): KeyEffect {
  const row = rows[index];
  if (!row) return undefined;
  const expanded = row.type === "node" ? row.expanded : undefined;
  switch (key) {
    case "ArrowDown":
      return focusOn(rows[index + 1]);
    case "ArrowUp":
      return focusOn(rows[index - 1]);
    case "Home":
      return focusOn(rows[0]);
    case "End":
      return focusOn(rows.at(-1));
    case "ArrowRight":
      if (expanded === undefined) return undefined;
      return expanded ? focusOn(rows[index + 1]) : { toggle: row };
    case "ArrowLeft":
      return expanded ? { toggle: row } : focusOn(rows.find((other) => other.key === row.parent));
    default:
      return key.length === 1 ? focusOn(nextStartingWith(key, rows, index)) : undefined;
  }
}

function nextStartingWith(letter: string, rows: Row[], index: number): Row | undefined {
  return [...rows.slice(index + 1), ...rows.slice(0, index)].find(
    (row) => row.type === "node" && row.node.label.toLowerCase().startsWith(letter.toLowerCase()),
  );
}
