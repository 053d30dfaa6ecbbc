import { TriangleAlert } from "lucide";
import type { Gap } from "../../api/types";
import { Gaps } from "../../ui/Gaps";
import { Icon } from "../../ui/Icon";
import { counted } from "../../ui/text";

/** Gaps start folded into their count, to leave room for the answer. */
export function GapList({ gaps }: { gaps: Gap[] }) {
  const count = new Set(gaps.map(({ message, line }) => `${message}${line}`)).size;
  if (count === 0) return null;
  return (
    <details class="explorer-gaps">
      <summary>
        <Icon icon={TriangleAlert} size={14} />
        {counted(count, "gap")}
      </summary>
      <Gaps gaps={gaps} />
    </details>
  );
}
