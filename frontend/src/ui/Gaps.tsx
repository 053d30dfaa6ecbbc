import { TriangleAlert } from "lucide";
import type { Gap } from "../api/types";
import { Icon } from "./Icon";

/** What an answer leaves out. Renders nothing when it is complete. */
export function Gaps({ gaps }: { gaps: Gap[] }) {
  const lines = new Set(gaps.map((gap) => gap.message + (gap.line ? ` (line ${gap.line})` : "")));
  if (lines.size === 0) return null;
  return (
    <ul class="gaps" aria-label="Gaps in this answer">
      {[...lines].map((line) => (
        <li key={line}>
          <Icon icon={TriangleAlert} size={14} />
          <span>{line}</span>
        </li>
      ))}
    </ul>
  );
}
