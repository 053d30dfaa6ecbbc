import { shortName } from "../../api/sources";
import { useResource } from "../../api/useResource";
import { PlatformIcon } from "../../ui/SourceName";
import { SecuredTabs } from "../access/SecuredTabs";
import { OverviewButton } from "../parts/OverviewButton";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { ReferenceBadge } from "../parts/Reference";
import { CatalogTiles } from "./CatalogTiles";
import { propertiesTab } from "./Properties";

export function SourcePage({ id }: { id: string }) {
  const resource = useResource(`sources/${id}`);
  const panel = (
    <PageBody>
      <CatalogTiles source={id} />
    </PageBody>
  );
  return (
    <LoadedPage resource={resource}>
      {(source) => (
        <Page
          title={shortName(source.name)}
          kind="source"
          actions={<OverviewButton of={{ kind: "source", id }} />}
          badges={<ReferenceBadge source={source} />}
          subtitle={
            <span class="source-name">
              Source · <PlatformIcon source={source.name} />
              {source.name}
            </span>
          }
        >
          <SecuredTabs
            level="source"
            object={source}
            tabs={[{ id: "overview", label: "Overview", panel }, propertiesTab(source)]}
          />
        </Page>
      )}
    </LoadedPage>
  );
}
