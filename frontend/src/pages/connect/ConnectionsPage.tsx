import { Cable } from "lucide";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { shortName } from "../../api/sources";
import type { Connection, ConnectionAssignment } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { catalogPath, schemaPath, sourcePath } from "../../paths";
import { refresh } from "../../tree/store";
import { Button } from "../../ui/Button";
import { NoneListed } from "../../ui/NoneFound";
import { toast } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import { Card } from "../parts/Card";
import { AssetLink } from "../parts/links";
import { PageBody } from "../parts/Page";
import { PagedList } from "../parts/Table";
import { AssignDialog, matchedOf } from "./AssignDialog";
import { ConnectPage } from "./ConnectPage";
import { MatchTable } from "./MatchTable";

const PATHS = { source: sourcePath, catalog: catalogPath, schema: schemaPath };

interface Editable {
  connection: Connection;
  onChange: () => void;
}

function AssignmentRow({
  connection,
  assignment,
  onChange,
}: Editable & { assignment: ConnectionAssignment }) {
  const { id, target, ignore_case, author } = assignment;
  const unassign = useAction(async () => {
    await api.delete(`assignments/${id}`);
    toast(`Unassigned ${connection.label}`);
    onChange();
  });
  return (
    <li>
      <span class="eyebrow">Assigned to</span>
      {target ? (
        <AssetLink
          href={PATHS[target.kind](target.id)}
          kind={target.kind}
          label={target.name}
          context={target.kind === "source" ? undefined : shortName(target.source)}
        />
      ) : (
        "Something hidden from you"
      )}
      <small>
        {ignore_case ? "In any letter case" : "In the same letter case"}
        {author && ` · by ${author}`}
      </small>
      {connection.can_modify && (
        <Button small aria-disabled={unassign.busy} onClick={() => unassign.run()}>
          Unassign
        </Button>
      )}
    </li>
  );
}

function ConnectionCard({ connection, onChange }: Editable) {
  const { id, label, assignments, matched_count, asset_count, can_modify } = connection;
  const matches = usePaged(`connections/${id}/matches`, {}, 10);
  const [assigning, setAssigning] = useState(false);
  const changed = () => {
    setAssigning(false);
    matches.reload();
    void refresh();
    onChange();
  };
  const isAssigned = assignments.length > 0;
  const tools = (
    <div class="match-summary">
      <p>{isAssigned ? matchedOf(matched_count, asset_count) : "Not assigned"}</p>
      {can_modify && (
        <Button
          icon={Cable}
          variant={isAssigned ? "default" : "primary"}
          onClick={() => setAssigning(true)}
        >
          {isAssigned ? "Assign another" : "Assign"}
        </Button>
      )}
    </div>
  );
  return (
    <Card title={label} count={asset_count} tools={tools} flush>
      {isAssigned && (
        <ul class="assignments">
          {assignments.map((x) => (
            <AssignmentRow key={x.id} connection={connection} assignment={x} onChange={changed} />
          ))}
        </ul>
      )}
      <MatchTable list={matches} />
      {assigning && (
        <AssignDialog
          connection={connection}
          onDone={changed}
          onClose={() => setAssigning(false)}
        />
      )}
    </Card>
  );
}

export function ConnectionsPage() {
  const list = usePaged("connections", {}, 10);
  const empty = (
    <NoneListed things="reference sources" title="No reference sources" icon={Cable}>
      They appear when a custom source, a view, a foreign table or a dbt source mentions objects of
      another system.
    </NoneListed>
  );
  return (
    <ConnectPage>
      <PageBody>
        <p class="page-intro">
          A reference asset stands in for an object of another system. Assign its connection to the
          real source, catalog or schema, and lineage runs from end to end.
        </p>
        <PagedList list={list} empty={empty}>
          {(rows) =>
            rows.map((x) => <ConnectionCard key={x.id} connection={x} onChange={list.reload} />)
          }
        </PagedList>
      </PageBody>
    </ConnectPage>
  );
}
