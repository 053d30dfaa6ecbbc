import { ChevronLeft, ChevronRight, Copy, TriangleAlert } from "lucide";
import type { Excerpt, GapCause, GapInFile } from "../../api/types";
import { useResource } from "../../api/useResource";
import { datasetPath } from "../../paths";
import { Button, IconButton } from "../../ui/Button";
import { copyWithToast } from "../../ui/clipboard";
import { Dialog } from "../../ui/Dialog";
import { FileLines } from "../../ui/FileLines";
import { Icon } from "../../ui/Icon";
import { KindIcon } from "../../ui/KindIcon";
import { Loaded } from "../../ui/States";
import { ProcessPill } from "../parts/links";
import { Sentence } from "./parts";

/** On each side of the gap. A file with many gaps is kept whole. */
const SHOWN_LINES = 200;

function Lines({ found, excerpt }: { found: GapInFile; excerpt: Excerpt }) {
  const { gap, other_lines } = found;
  const start = Math.max(0, (gap.line ?? 0) - excerpt.first_line - SHOWN_LINES);
  const lines = excerpt.lines.slice(start, start + 2 * SHOWN_LINES);
  return (
    <FileLines
      file={gap.file}
      excerpts={[{ first_line: excerpt.first_line + start, lines }]}
      isLit={(line) => line === gap.line}
      isMarked={(line) => other_lines.includes(line)}
      shown={gap.line}
      subject={gap.number}
    />
  );
}

interface GapViewerProps {
  id: string;
  number: number;
  causes: GapCause[];
  /** With no number, closes the viewer. */
  onShow: (number?: number) => void;
}

export function GapViewer({ id, number, causes, onShow }: GapViewerProps) {
  const resource = useResource(`imports/${id}/gap`, { number }, { keepPrevious: true });
  const cause = causes.find(({ kind }) => kind === resource.data?.gap.kind);
  const step = (label: string, icon: typeof ChevronLeft, target: number | null) => (
    <Button
      small
      icon={icon}
      aria-disabled={target === null}
      onClick={() => target !== null && onShow(target)}
    >
      {label}
    </Button>
  );
  return (
    <Dialog title={cause?.title.replaceAll("`", "") ?? "Gap"} wide onClose={() => onShow()}>
      <Loaded resource={resource}>
        {(found) => {
          const { file, line, message, process, dataset } = found.gap;
          const place = line ? `${file}:${line}` : file;
          return (
            <div class="gap-viewer">
              <ul class="gaps">
                <li>
                  <Icon icon={TriangleAlert} size={14} />
                  <span>
                    <Sentence text={message} />
                  </span>
                </li>
              </ul>
              <div class="gap-place">
                <code>{place}</code>
                <IconButton
                  small
                  icon={Copy}
                  label="Copy the place"
                  onClick={() => copyWithToast(place, "Place")}
                />
              </div>
              {found.excerpt ? (
                <Lines found={found} excerpt={found.excerpt} />
              ) : (
                <p class="muted">
                  No text is kept for this gap. Logs, events, data and very large files are left
                  out.
                </p>
              )}
              {cause && (
                <p class="dialog-text">
                  <strong>Remedy.</strong> <Sentence text={cause.remedy} />
                </p>
              )}
              <div class="dialog-actions">
                <div class="process-links">
                  {process && process.type !== "definition" && <ProcessPill process={process} />}
                  {dataset && (
                    <a href={datasetPath(dataset.id)} class="process-link" title={dataset.name}>
                      <KindIcon kind={dataset.kind} size={13} />
                      <span class="truncate">{dataset.name}</span>
                    </a>
                  )}
                </div>
                {step("Previous", ChevronLeft, found.previous)}
                {step("Next", ChevronRight, found.next)}
              </div>
            </div>
          );
        }}
      </Loaded>
    </Dialog>
  );
}
