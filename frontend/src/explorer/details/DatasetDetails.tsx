import type { ComponentChildren } from "preact";
import { catalogLabel } from "../../api/sources";
import type { DatasetDetail } from "../../api/types";
import { useResource } from "../../api/useResource";
import { hasServer } from "../../export/mode";
import { chips, Facts, tagChips } from "../../pages/parts/Facts";
import { LongName } from "../../pages/parts/LongName";
import { ReferenceNotice } from "../../pages/parts/Reference";
import { catalogPath, datasetPath } from "../../paths";
import { Moment } from "../../ui/Moment";
import { Loaded } from "../../ui/States";
import { formatLabel } from "../../ui/text";
import { useAsOf } from "../state/asOf";
import { ColumnList, type ColumnListProps } from "./ColumnList";
import { AssetLink, ProcessLink, Summary } from "./parts";

interface DatasetDetailsProps extends ColumnListProps {
  /** Extra sections, shown before and after the dataset's own. */
  lead: ComponentChildren;
  children: ComponentChildren;
}

export function DatasetDetails({ lead, children, ...props }: DatasetDetailsProps) {
  const dataset = useResource(`datasets/${props.id}`, { as_of: useAsOf() });
  return (
    <Loaded resource={dataset}>
      {(data) => (
        <>
          {lead}
          <div class="drawer-section">
            {data.reference && <ReferenceNotice />}
            <Summary text={data.description} />
            <DatasetFacts dataset={data} />
          </div>
          <ColumnList {...props} />
          {children}
        </>
      )}
    </Loaded>
  );
}

function DatasetFacts({ dataset }: { dataset: DatasetDetail }) {
  const { source, catalog, updated_at, other_names } = dataset;
  const writers = dataset.written_by.filter(({ type }) => type !== "definition");
  const otherNames = other_names.map(({ namespace, name }) => (
    <div key={namespace + name} title={namespace}>
      <LongName name={name} />
    </div>
  ));
  return (
    <Facts
      facts={[
        [
          "Asset",
          hasServer() && <AssetLink href={datasetPath(dataset.id)}>Open in catalog</AssetLink>,
        ],
        ["Status", dataset.dropped && <span class="badge badge-danger">Dropped</span>],
        ["Format", dataset.format && formatLabel(dataset.format)],
        ["Updated", updated_at && <Moment at={updated_at} />],
        [
          "Catalog",
          <a class="drawer-process" href={catalogPath(catalog.id)}>
            <LongName name={catalogLabel(catalog, source)} />
          </a>,
        ],
        [
          "Written by",
          writers.length > 0 && writers.map((one) => <ProcessLink key={one.id} process={one} />),
        ],
        ["Owners", chips(dataset.owners)],
        ["Tags", tagChips(dataset.tags.filter(({ column }) => column === null))],
        ["Other names", otherNames.length > 0 && otherNames],
      ]}
    />
  );
}
