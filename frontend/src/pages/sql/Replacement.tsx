/** What recording a script takes the place of, in a preview and in the question before it. */
import "../history/history.css";
import { useEffect } from "preact/hooks";
import type { EndedEdge, SqlAnswer } from "../../api/types";
import { useResource } from "../../api/useResource";
import { processPath } from "../../paths";
import { Button } from "../../ui/Button";
import { FormDialog } from "../../ui/FormDialog";
import { Moment } from "../../ui/Moment";
import { counted } from "../../ui/text";
import { SideBySide } from "../history/SideBySide";
import { SlicedTable } from "../parts/SlicedTable";
import type { TableColumn } from "../parts/Table";
import { editDraft } from "./draft";
import { changesCatalog, question, record, submit } from "./submission";

const unseen = <span class="muted">None, or hidden from you</span>;
const ENDED: TableColumn<EndedEdge>[] = [
  { heading: "From", cell: ({ source }) => source ?? unseen },
  { heading: "To", cell: ({ target }) => target ?? unseen },
  { heading: "Process", cell: ({ process }) => process ?? unseen },
];

export const replacesAny = (answer: SqlAnswer) =>
  changesCatalog(answer) || (answer.replaces?.version ?? answer.version) !== answer.version;

function Names({ what, names }: { what: string; names: string[] }) {
  if (names.length === 0) return null;
  return (
    <p>
      These {what}: <strong>{names.join(", ")}</strong>
    </p>
  );
}

export function Replacement({ answer, sql }: { answer: SqlAnswer; sql: string }) {
  const { replaces, ended_edges, ended_edge_count: count } = answer;
  const earlier = useResource(replaces?.process ? `processes/${replaces.process.id}` : null).data
    ?.sql;
  const rest = count > ended_edges.length ? `, of which these are ${ended_edges.length}` : "";
  return (
    <div class="sql-replacement">
      {replaces && !replaces.process && (
        <p>Recording replaces an earlier script of this name, which is hidden from you.</p>
      )}
      {replaces?.process && (
        <p>
          Recording replaces <a href={processPath(replaces.process.id)}>{replaces.process.name}</a>,
          which {replaces.recorded_by ?? "a local command"} recorded{" "}
          {replaces.recorded_at && <Moment at={replaces.recorded_at} />}.
        </p>
      )}
      {earlier && <SideBySide before={earlier} after={sql} />}
      <Names what="leave the catalog tree, as nothing else names them" names={answer.unlisted} />
      <Names what="come back, as nothing else drops them" names={answer.restored} />
      {count > 0 && (
        <>
          <p>
            It ends {counted(count, "edge")}
            {rest}:
          </p>
          <div class="panel panel-flush">
            <SlicedTable columns={ENDED} rows={ended_edges} pageSize={5} />
          </div>
        </>
      )}
    </div>
  );
}

function close(): void {
  question.value = null;
}

export function ReplaceDialog() {
  // Leaving the page, as by the link to the process, is no answer.
  useEffect(() => close, []);
  const asked = question.value;
  if (!asked) return null;
  const { preview, sent } = asked;
  const replace = async () => {
    close();
    await record(sent, preview);
  };
  const keepBoth = () => {
    close();
    editDraft({ process: "" });
    void submit("record");
  };
  return (
    <FormDialog
      title={`Replace ${preview.replaces?.process?.name ?? "the earlier lineage"}?`}
      action="Replace"
      danger
      wide
      other={
        preview.replaces &&
        sent.process.trim() && <Button onClick={keepBoth}>Record as a new process</Button>
      }
      onSubmit={replace}
      onClose={close}
    >
      <Replacement answer={preview} sql={sent.sql} />
    </FormDialog>
  );
}
