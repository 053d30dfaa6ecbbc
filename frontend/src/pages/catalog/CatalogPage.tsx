import type { Catalog, Schema } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { useResource } from "../../api/useResource";
import { schemaPath } from "../../paths";
import { catalogNode } from "../../tree/rows";
import { useRevealInTree } from "../../tree/store";
import { counted } from "../../ui/text";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { PagedList } from "../parts/Table";
import { Tiles } from "../parts/Tiles";
import { DatasetList } from "./DatasetList";

function Schemas({ catalog }: { catalog: string }) {
  const list = usePaged<Schema>("schemas", { catalog }, 20);
  const tile = ({ id, name, dataset_count }: Schema) => ({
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
  const catalog = useResource<Catalog>(`catalogs/${id}`);
  useRevealInTree(catalog.data && [catalogNode(catalog.data)]);
  return (
    <LoadedPage resource={catalog}>
      {({ name, source }) => (
        <Page title={name} kind="catalog" subtitle={`Catalog · ${source.name}`}>
          <PageBody>
            <Schemas catalog={id} />
            <DatasetList within={{ catalog: id }} />
          </PageBody>
        </Page>
      )}
    </LoadedPage>
  );
}
