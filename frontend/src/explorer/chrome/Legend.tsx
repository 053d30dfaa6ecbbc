import { Code } from "lucide";
import { Icon } from "../../ui/Icon";
import { KindIcon } from "../../ui/KindIcon";
import { KINDS, type Kind } from "../../ui/kinds";
import { Status } from "../../ui/StatusDot";
import { MARK_STYLES } from "../scene/marks";
import type { Scene } from "../scene/types";
import type { Diagram } from "../state/useDiagram";

const KIND_ORDER: Kind[] = ["table", "view", "volume", "stream", "process", "dashboard"];
const STATES = ["succeeded", "running", "failed", "aborted"] as const;
const LINES = {
  flow: "Data flow",
  column: "Column",
  traced: "Traced",
  influence: "Row influence",
  indirect: "Indirect",
  stale: "Stale edge",
  manual: "Manual link",
  cycle: "Cycle",
};

/** Explains what this scene holds, and nothing else. */
export function Legend({ scene, tints = [] }: { scene: Scene; tints?: Diagram["key"] }) {
  const present = new Set<string | undefined>(scene.strokes.map(({ meaning }) => meaning));
  for (const { node } of scene.figures.values()) {
    if (node.shape === "card") present.add(node.dataset.kind);
    if (node.shape === "card" && node.dataset.reference) present.add("reference");
    if (node.shape === "card" && Object.keys(node.more).length > 0) present.add("more");
    if (node.shape === "card" && node.process) present.add("badge");
    if (node.shape === "pill") present.add("process").add(node.process.latest_run?.state);
  }
  // When there are marks to explain, icons and dots are left out to make room.
  if (scene.marks.length + tints.length > 0)
    for (const plain of [...KIND_ORDER, ...STATES]) present.delete(plain);
  return (
    <ul class="legend" aria-label="Legend">
      {scene.marks.map((mark) => {
        const { sign, word, meaning } = MARK_STYLES[mark];
        const background = `var(--${MARK_STYLES[mark].ink})`;
        return (
          <li key={mark}>
            <span class={sign ? "legend-mark legend-sign" : "legend-mark"} style={{ background }}>
              {sign ?? word}
            </span>{" "}
            {meaning ?? (sign && word)}
          </li>
        );
      })}
      {tints.map(({ name, tone }) => (
        <li key={name}>
          <span class="legend-tint" style={{ background: `var(--kind-${tone})` }} />
          {name}
        </li>
      ))}
      {KIND_ORDER.filter((kind) => present.has(kind)).map((kind) => (
        <li key={kind}>
          <KindIcon kind={kind} size={14} />
          {KINDS[kind].label}
        </li>
      ))}
      {present.has("badge") && (
        <li>
          <span class="legend-badge">
            <Icon icon={Code} size={10} />
          </span>
          Its file or model
        </li>
      )}
      {present.has("more") && (
        <li>
          <span class="legend-more">+N</span>
          Not drawn yet
        </li>
      )}
      {present.has("reference") && (
        <li>
          <span class="legend-reference" />
          Reference asset
        </li>
      )}
      {Object.entries(LINES)
        .filter(([meaning]) => present.has(meaning))
        .map(([meaning, label]) => (
          <li key={meaning}>
            <span class={`legend-line legend-${meaning}`} />
            {label}
          </li>
        ))}
      {STATES.filter((state) => present.has(state)).map((state) => (
        <li key={state}>
          <Status state={state} />
        </li>
      ))}
    </ul>
  );
}
