import { History as HistoryIcon } from "lucide";
import { useState } from "preact/hooks";
import type { Revision } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { LinkButton } from "../../ui/Button";
import { Gaps } from "../../ui/Gaps";
import { NoneFound } from "../../ui/NoneFound";
import { Switch } from "../../ui/Switch";
import { Card } from "../parts/Card";
import { PageBody } from "../parts/Page";
import { PagedList } from "../parts/Table";
import { Revisions } from "./Revisions";

function compareLink({ dataset, before, at }: Revision) {
  const query = new URLSearchParams({ anchor: dataset.id, compare: before, as_of: at });
  return (
    <LinkButton small href={`/lineage?${query}`}>
      Compare in explorer
    </LinkButton>
  );
}

export function DatasetHistory({ id }: { id: string }) {
  const [withUpstream, setWithUpstream] = useState(true);
  const query = { count_ahead: 80, ...(withUpstream ? {} : { depth: 0 }) };
  const list = usePaged(`datasets/${id}/history`, query, 20);
  const hasMore = list.data?.counted_all === false;
  const gaps = list.data?.gaps ?? [];
  const nothing = list.data && (
    <NoneFound
      answer={list.data}
      none="No changes recorded"
      whether="anything changed"
      icon={HistoryIcon}
    >
      Changes to columns, inputs and expressions appear here, each with the run that made it.
    </NoneFound>
  );
  const tools = <Switch small label="Upstream too" on={withUpstream} onChange={setWithUpstream} />;
  return (
    <PageBody>
      <Gaps gaps={gaps} />
      <Card title="History" count={hasMore ? undefined : list.data?.count} tools={tools} flush>
        <PagedList list={list} empty={nothing} hasMore={hasMore}>
          {(revisions) => <Revisions revisions={revisions} action={compareLink} />}
        </PagedList>
      </Card>
    </PageBody>
  );
}
