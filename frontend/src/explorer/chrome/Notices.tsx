import {
  Columns3,
  EyeOff,
  Info,
  Route,
  TriangleAlert,
  UnfoldHorizontal,
  Waypoints,
  X,
} from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button, IconButton } from "../../ui/Button";
import { Icon } from "../../ui/Icon";
import { noneFound } from "../../ui/NoneFound";
import { Switch } from "../../ui/Switch";
import { counted } from "../../ui/text";
import { linkToAnchor } from "../model/link";
import { type View, withOpen, withPaths } from "../model/view";
import { captionOf } from "../scene/metrics";
import type { Diagram } from "../state/useDiagram";
import type { Exploration } from "../state/useExploration";

interface NoticesProps {
  exploration: Exploration;
  diagram: Diagram;
  children?: ComponentChildren;
}

/** Strips above the canvas. They take room of their own, so that they never cover a card. */
export function Notices({ exploration, diagram, children }: NoticesProps) {
  const { view, resource } = exploration;
  const { highlight, scene } = diagram;
  const anyOpen = view.open.some((id) => scene.figures.has(id));
  return (
    <div class="explorer-notices">
      {(highlight || anyOpen) && <ColumnBar exploration={exploration} diagram={diagram} />}
      {view.to && <PathsBar exploration={exploration} diagram={diagram} />}
      {children}
      <HintBar exploration={exploration} diagram={diagram} />
      {resource.error && (
        <div class="hint hint-failure" role="alert">
          <Icon icon={TriangleAlert} />
          <p>{resource.error.detail}</p>
          <Button small onClick={resource.reload}>
            Try again
          </Button>
        </div>
      )}
    </div>
  );
}

function ColumnBar({ exploration, diagram: { highlight, folded } }: NoticesProps) {
  const { view, change } = exploration;
  const set = (part: Partial<View>) => change((now) => ({ ...now, ...part }));
  const names = view.paths
    .map(({ column, to }) => (to ? `${column} to ${to.column}` : column))
    .join(", ");
  const leftOut = folded.datasets
    ? counted(folded.datasets, "dataset")
    : folded.columns && counted(folded.columns, "column");
  return (
    <section class="column-bar" aria-label="Column lineage">
      <Icon icon={highlight ? Route : Columns3} />
      {highlight ? (
        <>
          <p role="status">
            {view.paths.some(({ whole }) => whole) ? "Tracing" : "Highlighting"} <b>{names}</b>{" "}
            {counted(highlight.columns.size, "column")}
          </p>
          <Switch
            small
            label="Only traced path"
            on={view.onlyPath}
            onChange={(onlyPath) => set({ onlyPath })}
          />
        </>
      ) : (
        <p>Click a column to highlight it, double-click to trace it</p>
      )}
      <Switch
        small
        label="Row influences"
        on={view.influences}
        onChange={(influences) => set({ influences })}
      />
      {highlight ? (
        <>
          {leftOut ? (
            <span class="column-bar-fold">
              {leftOut} folded
              <Button
                small
                icon={UnfoldHorizontal}
                title="Folded to fit. Show every step and column of the path"
                onClick={() => set({ wholePath: true })}
              >
                Unfold
              </Button>
            </span>
          ) : (
            <span class="column-bar-tip">Shift-click to add</span>
          )}
          <Button
            small
            variant="ghost"
            aria-label="Clear"
            onClick={() => change((now) => withPaths(now, []))}
          >
            Clear <kbd>Esc</kbd>
          </Button>
        </>
      ) : (
        <Button small variant="ghost" onClick={() => set({ open: [] })}>
          Collapse all
        </Button>
      )}
    </section>
  );
}

function PathsBar({ exploration: { view }, diagram: { graph, gaps } }: NoticesProps) {
  const other = [...graph.nodes.values()].find(
    (node) => node.shape === "card" && [node.id, node.dataset.name].includes(view.to ?? ""),
  );
  const none = "No path joins the anchor and that dataset.";
  return (
    <section class="hint" aria-label="Paths">
      <Icon icon={Waypoints} />
      <p role="status">
        {graph.links.length === 0 ? (
          noneFound(
            { complete: gaps.length === 0 },
            none,
            "a path joins the anchor and that dataset",
          )
        ) : (
          <>
            All paths between the anchor and <b>{other ? captionOf(other).title : view.to}</b>
          </>
        )}
      </p>
      <a class="button button-small button-ghost" href={linkToAnchor(view, view.anchor)}>
        Show all lineage
      </a>
    </section>
  );
}

interface MissedProps {
  label: string;
  onShow: () => void;
  onDismiss: () => void;
}

/** Says that something which the user asked for is there, though the view hides it. */
export function MissedBar({ label, onShow, onDismiss }: MissedProps) {
  return (
    <div class="hint" role="note">
      <Icon icon={EyeOff} />
      <p>{label} is hidden by the direction, a filter or the trace.</p>
      <Button small onClick={onShow}>
        Show it
      </Button>
      <IconButton small icon={X} label="Dismiss" onClick={onDismiss} />
    </div>
  );
}

function HintBar({ exploration: { view, change }, diagram }: NoticesProps) {
  const [dismissed, setDismissed] = useState("");
  const { hint, graph, hiddenCount, gaps } = diagram;
  const alone = graph.links.length === 0 && hiddenCount === 0 && !view.onlyPath && !view.to;
  const sides = view.scope === "both" ? "" : `${view.scope} `;
  const centre = graph.nodes.get(graph.centre);
  const canGrow = centre?.shape === "card" && Object.keys(centre.more).length > 0;
  const text =
    alone && !canGrow
      ? noneFound(
          { complete: gaps.length === 0 },
          `No ${sides}lineage ${view.asOf ? "had" : "has"} been recorded for this artifact.`,
          `this artifact has ${sides}lineage`,
        )
      : hint?.text;
  if (!text || text === dismissed) return null;

  const ends = Object.values(hint?.influence ?? {});
  const alreadyShown = view.influences && ends.every((id) => view.open.includes(id));
  const show = () => change((now) => withOpen({ ...now, influences: true }, ends));
  return (
    <div class="hint" role="note">
      <Icon icon={Info} />
      <p>{text}</p>
      {ends.length > 0 && !alreadyShown && (
        <Button small onClick={show}>
          Show row influences
        </Button>
      )}
      <IconButton small icon={X} label="Dismiss" onClick={() => setDismissed(text)} />
    </div>
  );
}
