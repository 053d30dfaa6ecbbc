import { useSignalEffect } from "@preact/signals";
import { useId, useMemo, useRef } from "preact/hooks";
import { centreOf, grow } from "../geometry";
import { linksAround } from "../model/visible";
import { PILL, RADIUS } from "../scene/metrics";
import { pathsOf } from "../scene/svg";
import type { Scene } from "../scene/types";
import type { Stage } from "./Stage";

const RIM = 1.5;
/** How far the veil reaches beyond the diagram. */
const BEYOND = 4000;

interface SpotlightProps {
  scene: Scene;
  stage: Stage;
  node: string;
}

/**
 * Lights one node's edges and neighbours, and veils the rest. It lies over the painting, so that
 * following the pointer never paints the diagram again.
 */
export function Spotlight({ scene, stage, node }: SpotlightProps) {
  const sheet = useRef<SVGSVGElement>(null);
  const mask = useId();
  useSignalEffect(() => {
    const { x, y, width, height } = stage.seen.value;
    sheet.current?.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  });

  const drawing = useMemo(() => {
    const links = scene.strokes.filter(({ curved, standsIn }) => !curved || standsIn);
    const lit = [...linksAround(links, node, (id) => scene.figures.get(id)?.node)];
    const ends = new Set([node, ...lit.flatMap(({ source, target }) => [source, target])]);
    const figures = [...ends].flatMap((id) => scene.figures.get(id) ?? []);
    const rims = figures.map(({ node: { id, shape }, box }) => (
      <rect key={id} {...grow(box, 0)} rx={shape === "pill" ? PILL / 2 : RADIUS} />
    ));
    // Badges and buttons stand out over a card's rim.
    const buttons = figures
      .flatMap(({ shapes }) => shapes().filter((shape) => shape.type === "panel"))
      .filter(({ art }) => !art || art.bleed <= RIM)
      .map(({ id, box, radius }) => <rect key={id} {...box} rx={radius} />);
    const around = grow(scene.bounds, BEYOND);
    // Column edges are being read, and a veil would hide them.
    const isVeiled = scene.strokes.every(
      (x) => !x.curved || (x.standsIn && x.meaning !== "traced"),
    );
    return (
      <>
        <mask id={mask} maskUnits="userSpaceOnUse" {...around}>
          <rect {...around} fill="white" />
          {rims}
          {buttons}
        </mask>
        <g mask={`url(#${mask})`}>
          {isVeiled && <rect class="spotlight-veil" {...around} />}
          <g class="spotlight-rims">{rims}</g>
        </g>
        {lit.map((stroke) => {
          const { line, head } = pathsOf(stroke);
          const isPlain = stroke.meaning === "flow" && !stroke.mark;
          return (
            <g
              key={stroke.id}
              class="spotlight-edge"
              style={isPlain ? undefined : { color: stroke.colour }}
            >
              <path d={line} stroke-dasharray={stroke.dash?.join(" ")} />
              <path d={head} />
            </g>
          );
        })}
        {lit.map(
          ({ id, count }) =>
            count && (
              <g key={`count ${id}`} class="spotlight-count">
                <rect {...count.box} rx={count.box.height / 2} />
                <text {...centreOf(count.box)}>{count.text}</text>
              </g>
            ),
        )}
      </>
    );
  }, [scene, node]);

  return (
    <svg ref={sheet} class="spotlight" aria-hidden="true">
      {drawing}
    </svg>
  );
}
