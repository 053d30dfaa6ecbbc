import { TriangleAlert } from "lucide";
import { useState } from "preact/hooks";
import type { Gap } from "../api/types";
import { Icon } from "./Icon";
import { formatCount } from "./text";

const SHOWN_AT_FIRST = 5;

const textOf = ({ message, line }: Gap) => (line ? `Line ${line}: ${message}` : message);

/** What an answer leaves out. Renders nothing when it is complete. */
export function Gaps({ gaps }: { gaps: Gap[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const lines = [...new Set(gaps.map(textOf))];
  if (lines.length === 0) return null;
  return (
    <ul class="gaps" aria-label="Gaps in this answer">
      {(showsAll ? lines : lines.slice(0, SHOWN_AT_FIRST)).map((line) => (
        <li key={line}>
          <Icon icon={TriangleAlert} size={14} />
          <span>{line}</span>
        </li>
      ))}
      {lines.length > SHOWN_AT_FIRST && (
        <li>
          <button type="button" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "Show fewer" : `Show all ${formatCount(lines.length)}`}
          </button>
        </li>
      )}
    </ul>
  );
}
