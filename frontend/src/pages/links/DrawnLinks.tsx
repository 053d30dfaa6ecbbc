import { Download, PenLine } from "lucide";
import { apiUrl } from "../../api/client";
import type { ManualLink } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { lineagePath } from "../../paths";
import { Button } from "../../ui/Button";
import { Moment } from "../../ui/Moment";
import { NoneListed } from "../../ui/NoneFound";
import { download } from "../../ui/saveFile";
import { Card } from "../parts/Card";
import { AssetLink } from "../parts/links";
import { placeOf } from "../parts/place";
import { PagedTable, type TableColumn } from "../parts/Table";
import { endLabel, RemoveLinkButton } from "./RemoveLinkButton";

function End({ link, end }: { link: ManualLink; end: "source" | "target" }) {
  const dataset = link[end];
  return (
    <AssetLink
      href={lineagePath(dataset.id)}
      kind={dataset.kind}
      label={endLabel(link, end)}
      context={placeOf(dataset)}
    />
  );
}

export function DrawnLinks() {
  const list = usePaged("manual-links", {}, 20);
  const columns: TableColumn<ManualLink>[] = [
    { heading: "Source", cell: (link) => <End link={link} end="source" /> },
    { heading: "Target", cell: (link) => <End link={link} end="target" /> },
    {
      heading: "Note",
      optional: true,
      cell: ({ note }) => note && <span class="upload-value">{note}</span>,
    },
    { heading: "Author", cell: ({ author }) => author },
    { heading: "Drawn", cell: (link) => <Moment at={link.created_at} /> },
    {
      heading: "Remove",
      layout: "end",
      optional: true,
      cell: (link) => link.can_remove && <RemoveLinkButton link={link} onRemoved={list.reload} />,
    },
  ];
  const count = list.data?.count;
  const exportAll = Boolean(count) && (
    <Button icon={Download} onClick={() => download(apiUrl("manual-links/export"))}>
      Export as links.csv
    </Button>
  );
  const empty = (
    <NoneListed title="No link has been drawn by hand" things="links" icon={PenLine}>
      In the explorer, right-click a dataset and choose Add manual link.
    </NoneListed>
  );
  return (
    <Card title="Manual links" count={count} tools={exportAll} flush>
      <PagedTable list={list} columns={columns} empty={empty} />
    </Card>
  );
}
