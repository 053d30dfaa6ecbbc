import { RotateCcw, Search, X } from "lucide";
import { shortName } from "../api/sources";
import type { OverviewGraph, OverviewSubject } from "../api/types";
import { LongName } from "../pages/parts/LongName";
import { subjectPath } from "../paths";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { counted } from "../ui/text";
import { useTitle } from "../ui/useTitle";
import type { Item } from "./items";

const SUBJECTS: Record<OverviewSubject["kind"], string> = {
  source: "Source",
  catalog: "Catalog",
  schema: "Schema",
  workspace: "Workspace",
  import: "Import",
  tag: "Tag",
};

interface HeaderProps {
  answer: OverviewGraph;
  open: Item[];
  onFind: () => void;
  onClose: (item: Item) => void;
  /** Given once the view differs from the first. */
  onReset: (() => void) | undefined;
}

export function Header({
  answer: { subject, groups, links },
  open,
  onFind,
  onClose,
  onReset,
}: HeaderProps) {
  const title = subject ? shortName(subject.name) : "Overview";
  useTitle(subject ? `Overview of ${title}` : title);
  const own = groups.filter(({ outside }) => !outside);
  const figures = [
    own.length > 1 && counted(own.length, "schema"),
    counted(
      own.reduce((sum, group) => sum + group.dataset_count, 0),
      "dataset",
    ),
    counted(
      links.reduce((sum, { count }) => sum + count, 0),
      "edge",
    ),
  ];
  return (
    <header class="explorer-header">
      <div class="overview-heading">
        {subject && (
          <nav aria-label="Breadcrumb" class="crumbs">
            <a href="/overview">Overview</a>
          </nav>
        )}
        <h1>
          <LongName name={title} />
        </h1>
        {subject && (
          <a class="badge badge-accent" href={subjectPath(subject)} title="Open its page">
            {SUBJECTS[subject.kind]}
          </a>
        )}
        <span class="explorer-counts" role="status">
          {figures.filter(Boolean).join(" · ")}
        </span>
        <Button small icon={Search} onClick={onFind}>
          Find
        </Button>
      </div>
      <div class="overview-open">
        {open.length === 0 && (
          <span class="muted">Open a group with its arrow, or select it to see what it holds.</span>
        )}
        {open.length > 0 && <span class="muted">Open</span>}
        {open.map((item) => (
          <button
            key={item.id}
            type="button"
            class="overview-chip"
            aria-label={`Close ${item.title}`}
            onClick={() => onClose(item)}
          >
            <span>
              <LongName name={item.title} />
            </span>
            <Icon icon={X} size={12} />
          </button>
        ))}
        {onReset && (
          <Button small variant="ghost" icon={RotateCcw} onClick={onReset}>
            Reset
          </Button>
        )}
      </div>
    </header>
  );
}
