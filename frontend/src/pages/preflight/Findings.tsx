import "./preflight.css";
import { CircleCheck, CircleHelp, CircleX, TriangleAlert } from "lucide";
import { Fragment } from "preact";
import { useState } from "preact/hooks";
import type { Finding, Preflight, ProposedChange, Stop } from "../../api/types";
import { assetPath, processPath } from "../../paths";
import { Button } from "../../ui/Button";
import { Gaps } from "../../ui/Gaps";
import { Icon } from "../../ui/Icon";
import { noneFound } from "../../ui/NoneFound";
import { counted, formatCount } from "../../ui/text";
import { Card } from "../parts/Card";

const SHOWN_AT_FIRST = 25;

function StopLink({ stop: { id, name, column } }: { stop: Stop }) {
  const text = column ? `${name}.${column}` : name;
  return id ? <a href={assetPath({ id, kind: "table", column })}>{text}</a> : <span>{text}</span>;
}

function Verdict({ answer }: { answer: Preflight }) {
  const { breaking, affected, gaps, complete } = answer;
  const [tone, icon] = breaking.length
    ? ["danger", CircleX]
    : !complete
      ? ["warning", CircleHelp]
      : affected.length
        ? ["warning", TriangleAlert]
        : ["success", CircleCheck];
  const clear = noneFound(answer, "Nothing breaks", "anything breaks");
  const rest = [
    affected.length > 0 && `${formatCount(affected.length)} affected`,
    gaps.length > 0 && counted(gaps.length, "gap"),
  ];
  return (
    <p class="verdict" data-tone={tone} role="status">
      <Icon icon={icon} size={17} />
      <strong>{breaking.length ? `${formatCount(breaking.length)} breaking` : clear}</strong>
      {rest.filter(Boolean).join(" · ")}
    </p>
  );
}

function FindingItem({ finding }: { finding: Finding }) {
  const { path, process, file, line, owner, expression } = finding;
  const { id, name, omitted_steps: omitted } = finding;
  const isReader = finding.kind === "process";
  // A view has a process of its own, and the line is in the file that defines it.
  const isElsewhere = !!file && file !== process?.name;
  const own = { id, name, column: isReader ? null : (path.at(-1)?.column ?? null) };
  return (
    <li>
      <h3>
        <StopLink stop={own} />
      </h3>
      <p>{finding.reason}</p>
      {expression && <code>{expression}</code>}
      <dl>
        {process && (
          <div>
            <dt>Process</dt>
            <dd>
              {process.id ? <a href={processPath(process.id)}>{process.name}</a> : process.name}
              {line && !isElsewhere && `, line ${line}`}
            </dd>
          </div>
        )}
        {isElsewhere && (
          <div>
            <dt>File</dt>
            <dd>{line ? `${file}, line ${line}` : file}</dd>
          </div>
        )}
        {owner && (
          <div>
            <dt>Owner</dt>
            <dd>{owner}</dd>
          </div>
        )}
        {path.length > 2 && (
          <div>
            <dt>Path</dt>
            <dd>
              {path.map((stop, index) => (
                <Fragment key={index}>
                  {index > 0 && " → "}
                  <StopLink stop={stop} />
                  {index === 0 && omitted && ` → [${counted(omitted, "step")} left out]`}
                </Fragment>
              ))}
            </dd>
          </div>
        )}
      </dl>
    </li>
  );
}

function FindingList({ title, findings }: { title: string; findings: Finding[] }) {
  const [showsAll, setShowsAll] = useState(false);
  if (findings.length === 0) return null;
  const shown = showsAll ? findings : findings.slice(0, SHOWN_AT_FIRST);
  const more = shown.length < findings.length && (
    <Button small onClick={() => setShowsAll(true)}>
      Show all
    </Button>
  );
  return (
    <Card title={title} count={findings.length} tools={more} flush>
      <ul class="finding-list">
        {shown.map((finding, index) => (
          <FindingItem key={index} finding={finding} />
        ))}
      </ul>
    </Card>
  );
}

export function Changes({ changes }: { changes: ProposedChange[] }) {
  if (changes.length === 0) return null;
  return (
    <Card title="Changes" count={changes.length} flush>
      <ul class="finding-list">
        {changes.map((change, index) => (
          <li key={index}>
            <p>
              <StopLink stop={change} /> {change.description}.
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Findings({ answer }: { answer: Preflight }) {
  return (
    <div class="findings">
      <Verdict answer={answer} />
      <FindingList title="Breaking" findings={answer.breaking} />
      <Gaps gaps={answer.gaps} />
      <FindingList title="Affected" findings={answer.affected} />
    </div>
  );
}
