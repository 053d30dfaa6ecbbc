import { Waypoints } from "lucide";
import type { DatasetSummary, ProcessSummary, Ref } from "../../api/types";
import { datasetPath, lineagePath, processPath, sourcePath } from "../../paths";
import { Icon } from "../../ui/Icon";
import { KindIcon, KindTile } from "../../ui/KindIcon";
import { KINDS, type Kind } from "../../ui/kinds";
import { SourceName } from "../../ui/SourceName";
import { StatusDot } from "../../ui/StatusDot";
import { LongName } from "./LongName";
import { placeOf } from "./place";

interface AssetLinkProps {
  /** With none, it has no page. */
  href: string | undefined;
  kind: Kind;
  label: string;
  /** Where it lives, shown beneath the label. */
  context?: string;
}

export function AssetLink({ href, kind, label, context }: AssetLinkProps) {
  return (
    <div class="asset">
      <KindTile kind={kind} />
      <div>
        {href ? (
          <a href={href}>
            <LongName name={label} />
          </a>
        ) : (
          <LongName name={label} />
        )}
        {context && (
          <small>
            <LongName name={context} />
          </small>
        )}
      </div>
    </div>
  );
}

export function DatasetLink({ dataset }: { dataset: DatasetSummary }) {
  const { id, kind, label, dropped, reference } = dataset;
  const context =
    placeOf(dataset) + (dropped ? " · dropped" : reference ? " · reference asset" : "");
  return <AssetLink href={datasetPath(id)} kind={kind} label={label} context={context} />;
}

/** The subtitle of a page: what kind of thing it is about, and in which source. */
export function KindInSource({ kind, source }: { kind: Kind; source: Ref }) {
  return (
    <>
      {KINDS[kind].label} ·{" "}
      <a href={sourcePath(source.id)}>
        <SourceName name={source.name} />
      </a>
    </>
  );
}

interface PillOptions {
  /** A task or a notebook is shown after the job that runs it. */
  withJob?: boolean;
}

export function ProcessPill({ process, withJob }: PillOptions & { process: ProcessSummary }) {
  return (
    <a href={processPath(process.id)} class="process-link" title={process.name}>
      <KindIcon kind={process.type} size={13} />
      {withJob && process.parent && <span class="process-job truncate">{process.parent.name}</span>}
      <span class="truncate">{process.label}</span>
      {process.latest_run && <StatusDot state={process.latest_run.state} />}
    </a>
  );
}

export function ProcessPills({
  processes,
  withJob,
}: PillOptions & { processes: ProcessSummary[] }) {
  return (
    <div class="process-links">
      {processes.map((process) => (
        <ProcessPill key={process.id} process={process} withJob={withJob} />
      ))}
    </div>
  );
}

export function LineageShortcut({ of }: { of: { id: string; label: string } }) {
  return <ExplorerLink href={lineagePath(of.id)} label={`Lineage of ${of.label}`} />;
}

export function ExplorerLink({ href, label }: { href: string; label: string }) {
  return (
    <a
      href={href}
      class="button button-ghost button-small button-icon"
      aria-label={label}
      title={label}
    >
      <Icon icon={Waypoints} size={15} />
    </a>
  );
}
