import type { Source } from "../../api/types";
import { useResource } from "../../api/useResource";
import { SecuredTabs } from "../access/SecuredTabs";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { CatalogTiles } from "./CatalogTiles";

export function SourcePage({ id }: { id: string }) {
  const resource = useResource<Source>(`sources/${id}`);
  const panel = (
    <PageBody>
      <CatalogTiles source={id} />
    </PageBody>
  );
  return (
    <LoadedPage resource={resource}>
      {(source) => (
        <Page title={source.name} kind="source" subtitle="Source · One OpenLineage namespace">
          <SecuredTabs
            level="source"
            object={source}
            tabs={[{ id: "overview", label: "Overview", panel }]}
          />
        </Page>
      )}
    </LoadedPage>
  );
}
