import { ChevronLeft, ChevronRight } from "lucide";
import { IconButton } from "./Button";
import { formatCount } from "./text";

export interface Paging {
  offset: number;
  pageSize: number;
  setOffset: (offset: number) => void;
}

interface PagerProps {
  paging: Paging;
  count: number | undefined;
  /** There are more than were counted. */
  hasMore?: boolean;
}

/** Renders nothing when one page holds everything. */
export function Pager({ paging, count = 0, hasMore = false }: PagerProps) {
  const { offset, pageSize, setOffset } = paging;
  if (count <= pageSize) return null;
  const end = Math.min(offset + pageSize, count);
  // A button that is `disabled` would drop the focus on reaching the last page.
  const step = (label: string, icon: typeof ChevronLeft, target: number) => {
    const possible = target >= 0 && target < count;
    const onClick = () => possible && setOffset(target);
    return (
      <IconButton small label={label} icon={icon} aria-disabled={!possible} onClick={onClick} />
    );
  };
  return (
    <div class="pager">
      <span role="status">
        {formatCount(offset + 1)}–{formatCount(end)} of {formatCount(count)}
        {hasMore && "+"}
      </span>
      {step("Previous page", ChevronLeft, offset - pageSize)}
      {step("Next page", ChevronRight, offset + pageSize)}
    </div>
  );
}
