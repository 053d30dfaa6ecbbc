import { useResource } from "../../api/useResource";
import { catalogPath } from "../../paths";
import { catalogNode, schemaNode } from "../../tree/rows";
import { useRevealInTree } from "../../tree/store";
import { SecuredTabs } from "../access/SecuredTabs";
import { KindInSource } from "../parts/links";
import { OverviewButton } from "../parts/OverviewButton";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { ReferenceBadge } from "../parts/Reference";
import { DatasetList } from "./DatasetList";
import { propertiesTab } from "./Properties";

export function SchemaPage({ id }: { id: string }) {
  const schema = useResource(`schemas/${id}`);
  const { data } = schema;
  useRevealInTree(data && [catalogNode(data.catalog, data.source), schemaNode(data)]);
  const panel = (
    <PageBody>
      <DatasetList within={{ schema: id }} />
    </PageBody>
  );
  return (
    <LoadedPage resource={schema}>
      {({ name, catalog, source, reference_id }) => (
        <Page
          title={name}
          kind="schema"
          crumbs={[{ label: catalog.name, href: catalogPath(catalog.id) }]}
          badges={<ReferenceBadge source={source} />}
          subtitle={<KindInSource kind="schema" source={source} />}
          actions={<OverviewButton of={{ kind: "schema", id }} />}
        >
          <SecuredTabs
            level="schema"
            object={{ id, name }}
            tabs={[
              { id: "overview", label: "Overview", panel },
              propertiesTab({ id, name, source, reference_id }),
            ]}
          />
        </Page>
      )}
    </LoadedPage>
  );
}
