import { TriangleAlert } from "lucide";
import type { Gap } from "../../api/types";
import { classes } from "../../ui/classes";
import { Gaps } from "../../ui/Gaps";
import { Icon } from "../../ui/Icon";
import { counted } from "../../ui/text";

/** Several gaps fold into their count, to leave room for the answer. */
export function GapList({ gaps, floating }: { gaps: Gap[]; floating?: boolean }) {
  const count = new Set(gaps.map(({ message, line }) => `${message}${line}`)).size;
  if (count === 0) return null;
  return (
    <details
      class={classes("explorer-gaps", floating && "floating")}
      open={count === 1 || undefined}
    >
      <summary>
        <Icon icon={TriangleAlert} size={14} />
        {counted(count, "gap")}
      </summary>
      <Gaps gaps={gaps} />
    </details>
  );
}
