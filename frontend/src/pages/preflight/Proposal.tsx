import "../sql/sql.css";
import { FolderOpen, ShieldCheck, X } from "lucide";
import { useRef } from "preact/hooks";
import { Button, IconButton } from "../../ui/Button";
import { EmptyState, Loading } from "../../ui/States";
import { useAction } from "../../ui/useAction";
import { Card } from "../parts/Card";
import { PageBody } from "../parts/Page";
import { DialectSelect } from "../sql/EditorTools";
import { OpenedFileNotice } from "../sql/OpenedFile";
import { NameOptions } from "../sql/Options";
import { SqlEditor } from "../sql/SqlEditor";
import { Failure } from "../workflows/Failure";
import { Changes, Findings } from "./Findings";
import {
  check,
  checking,
  closeFile,
  files,
  hasUnreadFile,
  openedFiles,
  openFiles,
  outcome,
  PASTED,
  reopenFile,
  request,
  setFile,
  shownFile,
} from "./proposedFiles";

function OpenFiles() {
  const picker = useRef<HTMLInputElement>(null);
  const open = useAction(async (input: HTMLInputElement) => {
    await openFiles([...(input.files ?? [])]);
    // Reset, so that choosing the same file again fires a change event.
    input.value = "";
  });
  return (
    <>
      <Button variant="ghost" icon={FolderOpen} onClick={() => picker.current?.click()}>
        Open files
      </Button>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={(event) => open.run(event.currentTarget)}
      />
    </>
  );
}

function FileChoices() {
  if (files().size === 1) return null;
  return (
    <div class="proposed-files">
      {[...files()].map(([name, sql]) => (
        <span key={name}>
          <Button
            small
            variant={name === shownFile.value ? "default" : "ghost"}
            aria-pressed={name === shownFile.value}
            onClick={() => setFile(name, sql)}
          >
            {name || "Pasted SQL"}
          </Button>
          {name !== PASTED && (
            <IconButton small icon={X} label={`Remove ${name}`} onClick={() => closeFile(name)} />
          )}
        </span>
      ))}
    </div>
  );
}

function Editor() {
  const name = shownFile.value;
  const blocked =
    Object.keys(request().files ?? {}).length === 0 || hasUnreadFile() || checking.value;
  const send = () => void (blocked || check());
  return (
    <Card title="Proposed SQL" tools={[<OpenFiles />, <DialectSelect />]} flush>
      <FileChoices />
      {[...openedFiles.value].map(([filename, opened]) => (
        <OpenedFileNotice
          key={filename}
          opened={opened}
          current={files().get(filename)}
          onChoose={(encoding) => void reopenFile(filename, opened.file, encoding)}
        />
      ))}
      <SqlEditor
        key={name}
        text={files().get(name) ?? ""}
        placeholder="Paste a migration, or the new definition of a table or a view."
        onChange={(text) => setFile(name, text)}
        onSubmit={send}
      />
      <div class="sql-actions">
        <span class="muted">
          <kbd>Ctrl</kbd> <kbd>Enter</kbd> checks. Nothing is run or recorded.
        </span>
        <Button variant="accent" icon={ShieldCheck} aria-disabled={blocked} onClick={send}>
          Check
        </Button>
      </div>
    </Card>
  );
}

function Outcome() {
  if (checking.value) return <Loading label="Following the change" />;
  if (!outcome.value) {
    return (
      <div class="panel">
        <EmptyState title="What it would break appears here" icon={ShieldCheck}>
          Each column that is dropped, renamed, retyped or computed differently is followed
          downstream.
        </EmptyState>
      </div>
    );
  }
  const { sent, answer, error } = outcome.value;
  if (error) {
    return (
      <div role="alert">
        <Failure title="The SQL was not checked" message={error.detail} />
      </div>
    );
  }
  return (
    <>
      {sent !== JSON.stringify(request()) && (
        <p class="muted">The proposal has changed since this was checked.</p>
      )}
      <Findings answer={answer} />
    </>
  );
}

export function Proposal() {
  const aside = (
    <>
      <Card title="Options">
        <NameOptions />
      </Card>
      <Changes changes={outcome.value?.answer?.changes ?? []} />
    </>
  );
  return (
    <PageBody aside={aside}>
      <Editor />
      <Outcome />
    </PageBody>
  );
}
