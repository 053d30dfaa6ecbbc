import "./sql.css";
import { Save, Waypoints } from "lucide";
import { Button } from "../../ui/Button";
import { EmptyState, Loading } from "../../ui/States";
import { Card } from "../parts/Card";
import { Page, PageBody } from "../parts/Page";
import { Failure } from "../workflows/Failure";
import { Answer } from "./Answer";
import { draft, editDraft } from "./draft";
import { DialectSelect, OpenFile, ScriptEncoding } from "./EditorTools";
import { EXAMPLE_SQL } from "./example";
import { Options } from "./Options";
import { ReplaceDialog } from "./Replacement";
import { SqlEditor } from "./SqlEditor";
import { type Intent, outcome, sending, submit } from "./submission";

function Editor() {
  const { sql } = draft.value;
  const gaps = outcome.value?.result?.gaps;
  const blocked = !sql.trim() || sending.value;
  const send = (intent: Intent) => () => void (blocked || submit(intent));
  return (
    <Card title="Script" tools={[<OpenFile />, <DialectSelect />]} flush>
      <ScriptEncoding />
      <SqlEditor
        text={sql}
        placeholder="Paste a statement or a whole script. It is read, and never run."
        onChange={(text) => editDraft({ sql: text })}
        onSubmit={send("preview")}
        gaps={gaps}
      />
      <div class="sql-actions">
        <span class="muted">
          <kbd>Ctrl</kbd> <kbd>Enter</kbd> previews. A preview stores nothing.
        </span>
        <Button icon={Save} aria-disabled={blocked} onClick={send("record")}>
          Record
        </Button>
        <Button variant="accent" icon={Waypoints} aria-disabled={blocked} onClick={send("preview")}>
          Preview
        </Button>
      </div>
    </Card>
  );
}

function Invitation() {
  const tryExample = () => {
    editDraft({ sql: EXAMPLE_SQL });
    void submit("preview");
  };
  const example = !draft.value.sql.trim() && <Button onClick={tryExample}>Try an example</Button>;
  return (
    <div class="panel">
      <EmptyState title="Its lineage appears here" icon={Waypoints} action={example}>
        Preview draws the tables that the script reads and writes, down to their columns.
      </EmptyState>
    </div>
  );
}

function Outcome() {
  if (sending.value) return <Loading label="Reading the SQL" />;
  if (!outcome.value) return <Invitation />;
  const { sent, intent, result, error } = outcome.value;
  if (result) return <Answer result={result} sql={sent.sql} outdated={sent !== draft.value} />;
  const title = intent === "record" ? "The SQL was not recorded" : "The SQL was not previewed";
  return (
    <div role="alert">
      <Failure title={title} message={error.detail} />
    </div>
  );
}

export function Workbench() {
  return (
    <Page title="SQL" kind="query" subtitle="Column lineage from a statement or a script">
      <PageBody aside={<Options />}>
        <Editor />
      </PageBody>
      <div class="page-body sql-outcome">
        <Outcome />
      </div>
      <ReplaceDialog />
    </Page>
  );
}
