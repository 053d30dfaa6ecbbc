import "../explorer/explorer.css";
import "./overview.css";
import { Network, PanelRight, UnfoldVertical, Waypoints } from "lucide";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import type { ApiError } from "../api/client";
import type { OverviewGraph } from "../api/types";
import { Canvas, type Press } from "../explorer/canvas/Canvas";
import { makeMeasure } from "../explorer/canvas/fonts";
import { Minimap } from "../explorer/canvas/Minimap";
import { ZoomControls } from "../explorer/canvas/ZoomControls";
import { GapList } from "../explorer/chrome/GapList";
import { keyOf, toggled } from "../explorer/collections";
import { roomOnPage } from "../explorer/Explorer";
import { noMarks } from "../explorer/model/marks";
import type { ColumnPath } from "../explorer/model/view";
import { makePalette } from "../explorer/scene/palette";
import type { Hotspot } from "../explorer/scene/types";
import { widthIn } from "../explorer/state/folding";
import { useEscape } from "../explorer/state/useEscape";
import { useScene } from "../explorer/state/useScene";
import { useStage } from "../explorer/state/useStage";
import { lineagePath, tracePath } from "../paths";
import { Button } from "../ui/Button";
import { Gaps } from "../ui/Gaps";
import { ContextMenu } from "../ui/Menu";
import { NoneFound } from "../ui/NoneFound";
import type { Point } from "../ui/Popover";
import { Switch } from "../ui/Switch";
import { useTheme } from "../ui/session";
import { counted } from "../ui/text";
import { cssToken } from "../ui/theme";
import { useDebounced } from "../ui/useDebounced";
import { AT_FIRST, type Opened, writeOpened } from "./address";
import { cameraOn } from "./camera";
import { withCounts } from "./counts";
import { Details, EVERYTHING } from "./Details";
import { Header } from "./Header";
import { buildTree, type Item, type Tree } from "./items";
import { fit, GUTTER, pictureOf, stretchOf, unfold } from "./picture";
import type { Requests } from "./requests";
import { closing, opening } from "./shown";
import { useColumns } from "./useColumns";

const NO_MARKS = noMarks();
const DOUBLE_CLICK_MS = 300;

interface OverviewProps {
  answer: OverviewGraph;
  opened: Opened;
  onChange: (opened: Opened) => void;
  requests: Requests;
  loading: boolean;
  failure: { error: ApiError; retry: () => void } | undefined;
}

export function Overview(props: OverviewProps) {
  const { answer } = props;
  const tree = useMemo(() => buildTree(answer), [answer]);
  if (tree.inside.count > 0) return <Drawing {...props} tree={tree} />;
  return (
    <div class="page page-centred">
      <NoneFound
        answer={answer}
        none="No datasets here"
        whether="there are datasets here"
        icon={Network}
      >
        <a href="/imports">Import a repository</a>, or <a href="/sql">paste some SQL</a>.
      </NoneFound>
      <Gaps gaps={answer.gaps} />
    </div>
  );
}

function Drawing({
  answer,
  tree,
  opened,
  onChange,
  requests,
  loading,
  failure,
}: OverviewProps & { tree: Tree }) {
  const { route } = useLocation();
  const [selected, setSelected] = useState<string | null>(null);
  const [column, setColumn] = useState<ColumnPath | null>(null);
  const [menu, setMenu] = useState<{ id: string; at: Point } | null>(null);
  const [room] = useState(() => ({ ...roomOnPage(), measure: makeMeasure() }));
  const palette = useMemo(() => makePalette(cssToken), [useTheme()]);
  const address = writeOpened(null, opened);
  const groups = keyOf(...opened.open, "", ...opened.closed);

  const fitted = useMemo(() => fit(tree, room), [tree]);
  const { first } = fitted;
  const { shown, ranks } = useMemo(() => unfold(tree, fitted, opened), [tree, groups]);
  const { graph, faint } = useMemo(
    () => pictureOf(shown, ranks, opened.allLinks),
    [shown, opened.allLinks],
  );
  const withRows = opened.columns.filter((id) => shown.cards.get(id)?.item.dataset);
  const { rows, flows, highlight, turnTo, resource } = useColumns(
    requests,
    answer,
    withRows,
    column,
  );
  const stretch = useMemo(
    () => (withRows.length > 0 ? 1 : stretchOf(graph, room)),
    [graph, withRows.length > 0],
  );
  const drawn = useScene({
    ...{ graph, rows, flows, highlight, selected, influences: false, marks: NO_MARKS },
    ...{ unroll: "downstream", leastGutter: GUTTER, stretch, room: widthIn(room) },
  });
  const scene = useMemo(
    () =>
      withCounts(drawn.scene, shown, faint, {
        layout: drawn.layout,
        palette,
        measure: room.measure,
      }),
    [drawn.scene],
  );

  // The camera frames what was opened last. Showing columns leaves it where it is.
  const last = opened.open.at(-1);
  const lastOpened = [...shown.open, ...shown.cards.values()].find(
    ({ item }) => item.id === last && (item.dataset || !shown.cards.has(last)),
  )?.item;
  const inLast = new Set(lastOpened?.ends);
  const framed = [...shown.cards.values()]
    .filter(({ item }) => inLast.has(item.ends[0] ?? ""))
    .map(({ item }) => item.id);
  const steady = useRef<string | null>(null);
  const subject = keyOf(groups, opened.allLinks, lastOpened !== undefined);
  const [stage, setStage] = useStage({
    scene,
    steady: steady.current,
    subject: "overview",
    firstCamera: null,
  });
  useLayoutEffect(() => {
    if (!stage) return;
    const { width, height } = stage.seen.peek();
    const zoom = stage.zoom.peek();
    const screen = { width: width * zoom, height: height * zoom };
    stage.open(scene, cameraOn(scene, framed, screen, room.margins));
  }, [stage, subject]);

  const isSelected =
    selected !== null &&
    (selected === EVERYTHING ||
      shown.cards.has(selected) ||
      shown.links.some(({ id }) => id === selected));
  // The drawer moves the cards, so it waits for the second half of a double click.
  const hasWaited = useDebounced(isSelected, DOUBLE_CLICK_MS);
  const hasDrawer = isSelected && (hasWaited || selected === EVERYTHING);
  const select = (id: string | null) => {
    setSelected(id);
    setColumn(null);
  };
  useEscape(() => select(null));
  const keepInSight = (id: string | null, others: string[] = []) => {
    const boxes = [id ?? "", ...others].flatMap((x) => scene.figures.get(x)?.box ?? []);
    if (boxes[0] && scene.figures.has(id ?? "")) stage?.follow(boxes, boxes[0]);
  };
  // The drawer narrows the canvas, and could cover what it describes.
  useLayoutEffect(() => {
    const own = shown.links.filter(({ source, target }) =>
      [source, target].includes(selected ?? ""),
    );
    keepInSight(
      selected,
      own.flatMap(({ source, target }) => [source, target]),
    );
  }, [hasDrawer]);
  useLayoutEffect(() => keepInSight([...rows.keys()].at(-1) ?? null), [stage, rows.size]);

  const open = (path: Item[]) => {
    select(path.at(-1)?.dataset?.id ?? null);
    // Another screen may start with fewer families open, so the address names those around it.
    const around = path.flatMap(({ id }) => shown.cards.get(id)?.within ?? []);
    onChange(opening(opened, [...around.filter(({ group }) => !group), ...path]));
  };
  const onPress = ({ node: { id }, part }: Hotspot, { strong }: Press) => {
    const item = shown.cards.get(id)?.item;
    steady.current = id;
    if (!item) return;
    if (!item.dataset && (strong || part.type === "toggle")) open([item]);
    else if (part.type === "toggle") onChange({ ...opened, columns: toggled(opened.columns, id) });
    else if (part.type === "page") turnTo(id, (now) => ({ ...now, page: now.page + part.step }));
    else if (part.type === "column" && strong) route(tracePath(id, part.column));
    else if (part.type === "column") {
      setSelected(id);
      setColumn({ dataset: id, column: part.column, whole: false });
    } else if (part.type === "body" && strong) route(lineagePath(id));
    else if (part.type === "body") select(id);
  };

  const menuItem = shown.cards.get(menu?.id ?? "")?.item;
  const failed = failure ?? (resource.error && { error: resource.error, retry: resource.reload });
  const busy = loading || resource.loading;
  return (
    <div class="explorer overview">
      <Header
        answer={answer}
        onFind={() => select(EVERYTHING)}
        open={shown.open.map(({ item }) => item)}
        onClose={(item) => onChange(closing(opened, item, shown, first))}
        onReset={address === writeOpened(null, AT_FIRST) ? undefined : () => onChange(AT_FIRST)}
      />
      <div class="explorer-body">
        <div class="explorer-notices">
          {failed && (
            <p class="explorer-failure" role="alert">
              {failed.error.detail}{" "}
              <Button small onClick={failed.retry}>
                Try again
              </Button>
            </p>
          )}
        </div>
        <div class="explorer-canvas">
          <Canvas
            {...{ scene, stage, busy, onPress }}
            selected={selected ?? undefined}
            options={{ margins: room.margins, wheelZooms: true }}
            onStage={setStage}
            onMenu={({ id }, at) => setMenu({ id, at })}
            onPressStroke={({ source, target }) => select(keyOf("link", source, target))}
            onPressBackground={() => select(null)}
            onFindColumn={(id, query) => turnTo(id, () => ({ query, page: 0 }))}
          />
          <div class="explorer-footer">{stage && <Minimap stage={stage} scene={scene} />}</div>
        </div>
        <div class="explorer-status">
          <ul class="legend" aria-label="Legend">
            <li>
              <span class="legend-line legend-flow" />
              Data flow, with its number of edges
            </li>
            {tree.outside.count > 0 && <li>Outside: direct neighbours</li>}
            {faint.length > 0 && (
              <li>
                <span class="legend-line legend-faint" />
                {counted(faint.length, "other link")}: point at a card to light its own
              </li>
            )}
          </ul>
          {busy && <span class="spinner" role="status" aria-label="Loading" />}
          {(faint.length > 0 || opened.allLinks) && (
            <Switch
              small
              label="All links in full"
              hint="Draw every link as a line with its count"
              on={opened.allLinks}
              onChange={(allLinks) => onChange({ ...opened, allLinks })}
            />
          )}
          <GapList gaps={answer.gaps} />
          {stage && <ZoomControls stage={stage} scene={scene} />}
        </div>
      </div>
      {menu && menuItem && (
        <ContextMenu
          at={menu.at}
          label={menuItem.title}
          items={[
            { label: "Details", icon: PanelRight, onSelect: () => select(menu.id) },
            menuItem.dataset
              ? { label: "Open in the explorer", icon: Waypoints, href: lineagePath(menu.id) }
              : { label: "Open here", icon: UnfoldVertical, onSelect: () => open([menuItem]) },
          ]}
          onClose={() => setMenu(null)}
        />
      )}
      {hasDrawer && (
        <Details
          {...{ selected, shown, tree }}
          column={column?.column ?? null}
          complete={answer.complete}
          onSelect={select}
          onOpen={open}
          onClose={() => select(null)}
        />
      )}
    </div>
  );
}
