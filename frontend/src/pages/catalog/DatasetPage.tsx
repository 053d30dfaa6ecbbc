import "./catalog.css";
import { api } from "../../api/client";
import type { DatasetDetail } from "../../api/types";
import { useResource } from "../../api/useResource";
import { catalogPath, schemaPath } from "../../paths";
import { pathToDataset } from "../../tree/rows";
import { useRevealInTree } from "../../tree/store";
import { Moment } from "../../ui/Moment";
import { formatLabel } from "../../ui/text";
import { SecuredTabs } from "../access/SecuredTabs";
import { DatasetHistory } from "../history/DatasetHistory";
import { AssetActions } from "../parts/AssetActions";
import { Card } from "../parts/Card";
import { Description } from "../parts/Description";
import { chips, type Fact, Facts, tagChips } from "../parts/Facts";
import { LongName } from "../parts/LongName";
import { KindInSource, ProcessPills } from "../parts/links";
import { type Crumb, LoadedPage, Page, PageBody } from "../parts/Page";
import { ROOT_FOLDER } from "../parts/place";
import { Reach } from "../parts/Reach";
import { ReferenceBadge, ReferenceNotice } from "../parts/Reference";
import { Queries } from "../sql/Queries";
import { StaleNotice } from "../upkeep/StaleNotice";
import { Columns } from "./Columns";
import { DatasetLineage, Neighbours } from "./DatasetLineage";
import { propertiesTab } from "./Properties";

function Details({ dataset }: { dataset: DatasetDetail }) {
  const { format, updated_at, last_read_at, written_by, properties } = dataset;
  const facts: Fact[] = [
    ["Full name", <LongName name={dataset.name} />],
    ["Format", format && formatLabel(format)],
    ["Updated", updated_at && <Moment at={updated_at} />],
    ["Last read", last_read_at && <Moment at={last_read_at} />],
    ["Written by", written_by.length > 0 && <ProcessPills processes={written_by} />],
    ["Owners", chips(dataset.owners)],
    ["Tags", tagChips(dataset.tags.filter((tag) => tag.column === null))],
    ...Object.entries(properties).filter(([, value]) => value !== format),
  ];
  return (
    <Card title="Details">
      <Facts facts={facts} />
    </Card>
  );
}

function OtherNames({ names }: { names: DatasetDetail["other_names"] }) {
  if (names.length === 0) return null;
  return (
    <Card title="Other names">
      <ul class="other-names">
        {names.map(({ namespace, name }) => (
          <li key={`${namespace} ${name}`}>
            <div>
              <LongName name={name} />
            </div>
            <div class="muted">{namespace}</div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Overview({
  dataset,
  onSaved,
}: {
  dataset: DatasetDetail;
  onSaved: (saved: DatasetDetail) => void;
}) {
  const isBareDashboard = dataset.kind === "dashboard" && dataset.columns.length === 0;
  const aside = (
    <>
      <Reach id={dataset.id} />
      <Details dataset={dataset} />
      <OtherNames names={dataset.other_names} />
    </>
  );
  return (
    <PageBody aside={aside}>
      <StaleNotice id={dataset.id} />
      {dataset.reference && <ReferenceNotice />}
      <Description
        asset={dataset}
        onSave={(description, version) =>
          api.patch(`datasets/${dataset.id}`, { description, version }).then(onSaved)
        }
      />
      {isBareDashboard ? (
        <Neighbours id={dataset.id} direction="upstream" />
      ) : (
        <Columns dataset={dataset} />
      )}
    </PageBody>
  );
}

function crumbsOf({ catalog, schema }: DatasetDetail): Crumb[] {
  const crumbs = [{ label: catalog.name, href: catalogPath(catalog.id) }];
  if (schema.name === ROOT_FOLDER) return crumbs;
  return [...crumbs, { label: schema.name, href: schemaPath(schema.id) }];
}

export function DatasetPage({ id }: { id: string }) {
  const resource = useResource(`datasets/${id}`);
  const { data } = resource;
  useRevealInTree(data && !data.dropped ? pathToDataset(data) : undefined);
  return (
    <LoadedPage resource={resource}>
      {(dataset) => (
        <Page
          title={dataset.label}
          kind={dataset.kind}
          crumbs={crumbsOf(dataset)}
          badges={
            <>
              {dataset.dropped && <span class="badge badge-warning">Dropped</span>}
              <ReferenceBadge source={dataset.source} />
            </>
          }
          subtitle={<KindInSource kind={dataset.kind} source={dataset.source} />}
          actions={<AssetActions asset={dataset} />}
        >
          <SecuredTabs
            level="dataset"
            object={dataset}
            tabs={[
              {
                id: "overview",
                label: "Overview",
                panel: <Overview dataset={dataset} onSaved={resource.set} />,
              },
              { id: "lineage", label: "Lineage", panel: <DatasetLineage dataset={dataset} /> },
              { id: "history", label: "History", panel: <DatasetHistory id={id} /> },
              { id: "queries", label: "Queries", panel: <Queries of={{ dataset: id }} /> },
              propertiesTab(dataset, dataset.columns),
            ]}
          />
        </Page>
      )}
    </LoadedPage>
  );
}
