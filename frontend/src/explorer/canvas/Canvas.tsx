import "./canvas.css";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Point } from "../geometry";
import type { VisibleNode } from "../model/visible";
import { figureNear } from "../scene/hotspots";
import { strokeAt } from "../scene/strokes";
import type { Hotspot, Scene, Stroke } from "../scene/types";
import { Hotspots } from "./Hotspots";
import { ARROWS, hotspotToward } from "./keyboard";
import { Spotlight } from "./Spotlight";
import { Stage, type StageOptions } from "./Stage";
import { ZOOM_STEP } from "./ZoomControls";

/** In screen pixels. */
const EDGE_REACH = 6;
const KEY_PAN = 120;

export interface Press {
  /** A double click, or Enter. */
  strong: boolean;
  /** Shift, Ctrl or Command was held. */
  adding: boolean;
  element: HTMLElement;
}

export interface CanvasProps {
  scene: Scene;
  stage: Stage | null;
  options: StageOptions;
  busy: boolean;
  /** The node whose edges are lit while the pointer is on no other. */
  selected?: string | null;
  onStage: (stage: Stage | null) => void;
  onPress: (hotspot: Hotspot, press: Press) => void;
  onFindColumn: (dataset: string, query: string) => void;
  onPressBackground: () => void;
  onPressStroke?: (stroke: Stroke) => void;
  onMenu?: (node: VisibleNode, at: Point, column: string | null) => void;
}

function columnOf(hotspot: Hotspot | undefined): string | null {
  return hotspot?.part.type === "column" ? hotspot.part.column : null;
}

/** Turns the pointer and the keyboard into presses on the parts of a scene. */
export function Canvas(props: CanvasProps) {
  const { scene, stage, onStage } = props;
  const container = useRef<HTMLDivElement>(null);
  const last = useRef<{ pressed?: HTMLElement; focused?: HTMLElement }>({}).current;
  const helpId = useId();
  const [hovered, setHovered] = useState<string | null>(null);
  const [pointed, setPointed] = useState<string | null>(null);
  const [entered, setEntered] = useState<string | null>(null);
  const [sought, setSought] = useState<Hotspot | null>(null);

  useLayoutEffect(() => {
    if (!container.current) return undefined;
    const made = new Stage(container.current, props.options);
    onStage(made);
    return () => {
      onStage(null);
      made.destroy();
    };
  }, []);

  // A (+) or a page button is removed once pressed, so the focus must be put back.
  useLayoutEffect(() => {
    const { focused } = last;
    if (!focused || focused.isConnected) return;
    last.focused = undefined;
    if (document.activeElement !== document.body) return;
    const body = scene.figures.get(focused.dataset.of ?? "")?.hotspots[0];
    ((body && elementOf(body)) ?? container.current)?.focus({ preventScroll: true });
  }, [scene]);

  // The control that the keyboard moves to may not be rendered yet.
  useLayoutEffect(() => {
    if (sought) elementOf(sought)?.focus({ preventScroll: true, focusVisible: true });
    setSought(null);
  }, [sought]);

  const figureAt = ({ target }: Event) =>
    scene.figures.get((target as Element).closest<HTMLElement>("[data-node]")?.dataset.node ?? "");
  const hotspotAt = (event: Event) =>
    figureAt(event)?.hotspots.find(
      ({ key }) => key === (event.target as HTMLElement).dataset.hotspot,
    );
  const elementOf = ({ node, key }: Hotspot) =>
    container.current?.querySelector<HTMLElement>(
      `[data-node="${CSS.escape(node.id)}"] > [data-hotspot="${CSS.escape(key)}"]`,
    );
  const strokeUnder = (event: MouseEvent) =>
    stage && props.onPressStroke && !figureAt(event)
      ? strokeAt(scene, stage.pointOf(event), EDGE_REACH / stage.zoom.peek())
      : null;

  const press = (event: MouseEvent | KeyboardEvent, hotspot: Hotspot, strong: boolean) => {
    const adding = event.shiftKey || event.ctrlKey || event.metaKey;
    props.onPress(hotspot, { strong, adding, element: event.target as HTMLElement });
  };

  const onClick = (event: MouseEvent) => {
    const byPointer = event.detail > 0;
    const [element, hotspot] = [event.target as HTMLElement, hotspotAt(event)];
    const repeated = event.detail > 1;
    const previous = last.pressed;
    last.pressed = element;
    (hotspot ? element : container.current)?.focus({ preventScroll: true, focusVisible: false });
    const elsewhere = repeated && previous !== element;
    const fromRowToRow = [previous, element].every((one) => one?.matches(".hotspot-column"));
    // The first click may have moved something else under the pointer.
    if (elsewhere && !fromRowToRow) return;
    const stroke = strokeUnder(event);
    if (hotspot) press(event, hotspot, (repeated && !elsewhere) || !byPointer);
    else if (stroke) props.onPressStroke?.(stroke);
    else if (!figureAt(event)) props.onPressBackground();
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const [hotspot, arrow] = [hotspotAt(event), ARROWS[event.key]];
    if (!stage || event.altKey || (hotspot?.part.type === "search" && !arrow?.y)) return;
    const anchor = scene.figures.get(scene.centre)?.hotspots[0];
    if (
      hotspot &&
      (event.key === "Enter" || (event.key === " " && hotspot.part.type === "column"))
    ) {
      press(event, hotspot, event.key === "Enter");
    } else if (event.ctrlKey || event.metaKey) return;
    else if (arrow && event.shiftKey) stage.panBy({ x: arrow.x * KEY_PAN, y: arrow.y * KEY_PAN });
    else if (arrow || event.key === "Home") {
      const next = hotspot && arrow ? hotspotToward(scene, hotspot, arrow) : anchor;
      if (next) setSought(next);
      if (next) stage.reveal(next.box);
    } else if (event.key === "+" || event.key === "=") stage.zoomBy(ZOOM_STEP);
    else if (event.key === "-") stage.zoomBy(1 / ZOOM_STEP);
    else if (event.key === "0") stage.fit();
    else if (event.key === "ContextMenu" || (event.key === "F10" && event.shiftKey)) {
      const { left, bottom } = (event.target as Element).getBoundingClientRect();
      if (hotspot)
        props.onMenu?.(hotspot.node, { x: left + 12, y: bottom - 12 }, columnOf(hotspot));
    } else return;
    event.preventDefault();
  };

  const onContextMenu = (event: MouseEvent) => {
    const figure = figureAt(event);
    if (!figure || !props.onMenu || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    props.onMenu(figure.node, { x: event.clientX, y: event.clientY }, columnOf(hotspotAt(event)));
  };

  const onPointerMove = (event: PointerEvent) => {
    if (!stage || event.buttons !== 0) return;
    setHovered(figureNear(scene, stage.pointOf(event))?.node.id ?? null);
    const hotspot = hotspotAt(event);
    setPointed(hotspot?.part.type === "body" ? hotspot.node.id : null);
    container.current?.toggleAttribute("data-on-edge", strokeUnder(event) !== null);
  };

  const lit = [pointed, props.selected].find((id) => scene.figures.has(id ?? ""));
  return (
    <>
      <div
        ref={container}
        class="stage"
        role="application"
        aria-label="Lineage diagram"
        aria-describedby={helpId}
        aria-busy={props.busy || !stage || stage.busy.value}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is the diagram's one tab stop
        tabIndex={0}
        onFocusIn={({ target }) => {
          last.focused = target as HTMLElement;
          setEntered(last.focused.dataset.of ?? null);
        }}
        onPointerMove={onPointerMove}
        onPointerLeave={() => setPointed(null)}
        onClick={onClick}
        onKeyDown={onKeyDown}
        onContextMenu={onContextMenu}
      >
        {stage && lit && <Spotlight scene={scene} stage={stage} node={lit} />}
        {stage && (
          <Hotspots
            scene={scene}
            stage={stage}
            kept={[scene.centre, hovered, entered, sought?.node.id ?? null]}
            onFindColumn={props.onFindColumn}
          />
        )}
      </div>
      <p id={helpId} class="stage-help floating">
        <kbd>Arrows</kbd> move <kbd>Enter</kbd> opens or traces <kbd>Space</kbd> highlights{" "}
        <kbd>Shift F10</kbd> menu <kbd>+</kbd> <kbd>-</kbd> zoom <kbd>0</kbd> fits
      </p>
    </>
  );
}
