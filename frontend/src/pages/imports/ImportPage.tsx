import "./imports.css";
import { History, Trash2, TriangleAlert, Waypoints } from "lucide";
import { useEffect, useRef, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { api } from "../../api/client";
import type { ImportDetail, ImportFigures, ImportSummary } from "../../api/types";
import { useResource } from "../../api/useResource";
import { importPath, lineagePath } from "../../paths";
import { IconButton, LinkButton } from "../../ui/Button";
import { FormDialog } from "../../ui/FormDialog";
import { Icon } from "../../ui/Icon";
import { Moment } from "../../ui/Moment";
import { counted, formatCount } from "../../ui/text";
import { OverviewButton } from "../parts/OverviewButton";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { Causes } from "./Causes";
import { Choices, EarlierImports, Files, Refusals } from "./cards";
import { importKind, Meter, percent, splitName, Verdict } from "./parts";

function Figures({ figures }: { figures: ImportFigures }) {
  const { tables = 0, edges = 0, column_flows = 0, traced_share: share } = figures;
  const { placeholders, unknown_outputs, unread_scripts, traced_columns, output_columns } = figures;
  const basis = [
    output_columns && `${formatCount(traced_columns ?? 0)} of ${formatCount(output_columns)}`,
    unknown_outputs && `${counted(unknown_outputs, "output")} with unknown columns`,
    unread_scripts && `${counted(unread_scripts, "script")} not fully read`,
  ];
  return (
    <dl class="panel import-figures">
      <div>
        <dt>Tables</dt>
        <dd>{formatCount(tables)}</dd>
        {placeholders ? <dd class="muted">{counted(placeholders, "placeholder")}</dd> : null}
      </div>
      <div>
        <dt>Edges</dt>
        <dd>{formatCount(edges)}</dd>
      </div>
      <div>
        <dt>Column flows</dt>
        <dd>{formatCount(column_flows)}</dd>
      </div>
      <div>
        <dt>Output columns traced</dt>
        {typeof share === "number" ? (
          <>
            <dd class="import-share">
              {percent(share)}
              <Meter share={share} />
            </dd>
            <dd class="muted">{basis.filter(Boolean).join("; ")}</dd>
          </>
        ) : (
          <dd class="muted">It has no output to trace.</dd>
        )}
      </div>
    </dl>
  );
}

function Forget({ id, summary }: { id: string; summary: ImportSummary }) {
  const [isAsked, setAsked] = useState(false);
  const { route } = useLocation();
  const forget = async () => {
    await api.delete(`imports/${id}`);
    route("/imports", true);
  };
  return (
    <>
      <IconButton icon={Trash2} label="Delete the summaries" onClick={() => setAsked(true)} />
      {isAsked && (
        <FormDialog
          title="Delete the summaries?"
          action="Delete"
          danger
          onSubmit={forget}
          onClose={() => setAsked(false)}
        >
          <p class="dialog-text">
            This deletes the summaries of <strong>{summary.name}</strong>, with the excerpts of its
            files. Its lineage stays.
          </p>
        </FormDialog>
      )}
    </>
  );
}

/** Under `headwater explore`, each edit is a new import. The page moves on with them. */
function useFollowing(id: string, newest: string | undefined) {
  const { route } = useLocation();
  const followed = useRef<string | undefined>(undefined);
  useEffect(() => {
    if (newest && newest !== id && followed.current === id) route(importPath(newest), true);
    followed.current = newest === id ? id : undefined;
  }, [id, newest]);
}

function Import({ id, detail: { summary, history } }: { id: string; detail: ImportDetail }) {
  const [newest] = history;
  const own = history.find((other) => other.id === id);
  const { label, folder } = splitName(summary);
  useFollowing(id, newest?.id);
  const subtitle = (
    <>
      {[importKind(summary.kind).label, folder && summary.name].filter(Boolean).join(" · ")} ·
      imported {summary.imported_at && <Moment at={summary.imported_at} ago />}
      {summary.imported_by && ` by ${summary.imported_by}`}
    </>
  );
  const aside = (
    <>
      <Files summary={summary} />
      <Choices choices={summary.choices} />
      <EarlierImports id={id} history={history} />
    </>
  );
  return (
    <Page
      title={label}
      kind="import"
      crumbs={[{ label: "Sources", href: "/imports" }]}
      badges={own && <Verdict of={own} />}
      subtitle={subtitle}
      actions={
        <>
          <Forget id={id} summary={summary} />
          {summary.anchor && <OverviewButton of={{ kind: "import", id }} />}
          {summary.anchor && (
            <LinkButton variant="primary" icon={Waypoints} href={lineagePath(summary.anchor)}>
              Lineage
            </LinkButton>
          )}
        </>
      }
    >
      <div class="page-body import-overview">
        {newest && newest.id !== id && (
          <p class="notice">
            <Icon icon={History} size={16} />
            <span>
              It has been imported again since. <a href={importPath(newest.id)}>See the newest</a>
            </span>
          </p>
        )}
        {summary.warnings.map((warning) => (
          <p key={warning} class="notice import-warning">
            <Icon icon={TriangleAlert} size={16} />
            {warning}
          </p>
        ))}
        {summary.figures && <Figures figures={summary.figures} />}
      </div>
      <PageBody aside={aside}>
        <Refusals summary={summary} />
        <Causes key={id} id={id} summary={summary} />
      </PageBody>
    </Page>
  );
}

export function ImportPage({ id }: { id: string }) {
  const resource = useResource(`imports/${id}`);
  return <LoadedPage resource={resource}>{(data) => <Import id={id} detail={data} />}</LoadedPage>;
}
