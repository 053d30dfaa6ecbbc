import { MoveRight } from "lucide";
import { useState } from "preact/hooks";
import type { EdgeDetail, Flow } from "../../api/types";
import { flowLabel } from "../../pages/parts/flows";
import { LongName } from "../../pages/parts/LongName";
import { datasetPath } from "../../paths";
import { Icon } from "../../ui/Icon";
import { KindIcon } from "../../ui/KindIcon";
import { Pager } from "../../ui/Pager";
import { keyOf } from "../collections";
import { FLOW_ICONS } from "./flowTypes";

const PAGE_SIZE = 25;

export function EdgeEnd({ edge, end }: { edge: EdgeDetail; end: "source" | "target" }) {
  const dataset = edge[end];
  if (!dataset) return <span class="muted">{edge.hidden > 0 ? "Restricted" : `No ${end}`}</span>;
  return (
    <a class="drawer-dataset" href={datasetPath(dataset.id)} title={dataset.name}>
      <KindIcon kind={dataset.kind} size={14} />
      <span>
        <LongName name={dataset.label} />
      </span>
    </a>
  );
}

/** The column flows of one edge. */
export function Mappings({ flows }: { flows: Flow[] }) {
  const [turned, setTurned] = useState({ of: flows.length, offset: 0 });
  const offset = turned.of === flows.length ? turned.offset : 0;
  const setOffset = (next: number) => setTurned({ of: flows.length, offset: next });
  return (
    <>
      <ul class="mappings" aria-label="Column mappings">
        {flows
          .slice(offset, offset + PAGE_SIZE)
          .map(({ source, target, type, expression, manual }) => (
            <li key={keyOf(source.column, target.column, type, expression)}>
              <p>
                {source.column} <Icon icon={MoveRight} size={13} />
                <span class="visually-hidden">to</span>{" "}
                {target.column === null ? <i>rows</i> : <b>{target.column}</b>}
              </p>
              <small>
                <Icon icon={FLOW_ICONS[type]} size={12} />
                {manual ? "Manual link" : flowLabel(type)}
              </small>
              {expression && type !== "IDENTITY" && <code title={expression}>{expression}</code>}
            </li>
          ))}
      </ul>
      <Pager paging={{ offset, pageSize: PAGE_SIZE, setOffset }} count={flows.length} />
    </>
  );
}
