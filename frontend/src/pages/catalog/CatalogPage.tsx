import { Globe } from "lucide";
import { api } from "../../api/client";
import { catalogLabel } from "../../api/sources";
import type { SchemaDetail } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { useResource } from "../../api/useResource";
import { schemaPath } from "../../paths";
import { catalogNode } from "../../tree/rows";
import { useRevealInTree } from "../../tree/store";
import { Icon } from "../../ui/Icon";
import { Switch } from "../../ui/Switch";
import { useMe } from "../../ui/session";
import { counted } from "../../ui/text";
import { useAction } from "../../ui/useAction";
import { SecuredTabs } from "../access/SecuredTabs";
import { KindInSource } from "../parts/links";
import { OverviewButton } from "../parts/OverviewButton";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { ReferenceBadge } from "../parts/Reference";
import { PagedList } from "../parts/Table";
import { Tiles } from "../parts/Tiles";
import { DatasetList } from "./DatasetList";
import { propertiesTab } from "./Properties";

function Schemas({ catalog }: { catalog: string }) {
  const list = usePaged("schemas", { catalog }, 20);
  const tile = ({ id, name, dataset_count }: SchemaDetail) => ({
    href: schemaPath(id),
    label: name,
    detail: counted(dataset_count, "dataset"),
  });
  return (
    <section class="stack" aria-labelledby="schemas-title">
      <h2 id="schemas-title" class="eyebrow">
        Schemas
      </h2>
      <PagedList list={list} empty={null}>
        {(schemas) => <Tiles kind="schema" tiles={schemas.map(tile)} />}
      </PagedList>
    </section>
  );
}

export function CatalogPage({ id }: { id: string }) {
  const catalog = useResource(`catalogs/${id}`);
  useRevealInTree(catalog.data && [catalogNode(catalog.data)]);
  const { is_admin } = useMe();
  const mark = useAction(async (external: boolean) => {
    catalog.set(await api.patch(`catalogs/${id}`, { external }));
  });
  const panel = (
    <PageBody>
      {catalog.data?.external && (
        <p class="notice">
          <Icon icon={Globe} />
          This catalog is external. Lineage stops at its datasets, unless you choose to continue
          through external catalogs.
        </p>
      )}
      <Schemas catalog={id} />
      <DatasetList within={{ catalog: id }} />
    </PageBody>
  );
  return (
    <LoadedPage resource={catalog}>
      {({ name, source, external, reference_id }) => (
        <Page
          title={catalogLabel({ name }, source)}
          kind="catalog"
          badges={
            <>
              {external && <span class="badge badge-accent">External</span>}
              <ReferenceBadge source={source} />
            </>
          }
          subtitle={<KindInSource kind="catalog" source={source} />}
          actions={
            <>
              {is_admin && (
                <Switch
                  label="External catalog"
                  hint="Lineage stops at the datasets of an external catalog"
                  on={external}
                  onChange={mark.run}
                />
              )}
              <OverviewButton of={{ kind: "catalog", id }} />
            </>
          }
        >
          <SecuredTabs
            level="catalog"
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
