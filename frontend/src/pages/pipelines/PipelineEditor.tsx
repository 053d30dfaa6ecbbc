import "./pipelines.css";
import { yaml } from "@codemirror/lang-yaml";
import { EditorView } from "@codemirror/view";
import { CircleAlert, Route } from "lucide";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { api, toApiError } from "../../api/client";
import type { PipelineCheck, PipelineDetail, PipelineRefresh } from "../../api/types";
import { usePolling } from "../../api/usePolling";
import { type Resource, useLoad } from "../../api/useResource";
import { pipelinePath } from "../../paths";
import { Button } from "../../ui/Button";
import { FormDialog } from "../../ui/FormDialog";
import { Icon } from "../../ui/Icon";
import { EmptyState } from "../../ui/States";
import { toast } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import { useDebounced } from "../../ui/useDebounced";
import { ABSENT, useEdit } from "../../ui/useEdit";
import { Card } from "../parts/Card";
import { ConflictNotice } from "../parts/ConflictNotice";
import { Page, PageBody } from "../parts/Page";
import { CodeEditor } from "../sql/CodeEditor";
import type { Fault } from "../sql/faultMark";
import { draftName } from "./drafts";
import { EXAMPLE } from "./example";
import { SavedLineage, StateNotice } from "./Outcome";
import { PipelineMenu } from "./PipelineMenu";
import { StateBadge } from "./StateBadge";
import { TaskPicture } from "./TaskPicture";
import { Validation } from "./Validation";

const CHECK_AFTER_MS = 300;

const faultAt = ({ line }: { line: number | null }) => ({ line: line ?? undefined, focus: true });

// The editor normalises line ends, and that must not count as an edit.
const savedOf = (pipeline?: PipelineDetail) => ({
  text: pipeline?.definition.replace(/\r\n?/g, "\n") ?? "",
  version: pipeline?.version ?? ABSENT,
});

function changesText({ changes }: PipelineRefresh): string {
  const said = changes.map(({ name, added, removed }) => {
    const gained = added.length > 0 && `gained ${added.join(", ")}`;
    const lost = removed.length > 0 && `lost ${removed.join(", ")}`;
    return `${name} ${[gained, lost].filter(Boolean).join(" and ") || "changed"}.`;
  });
  return said.join(" ") || "The readers' columns have not changed.";
}

function useCheck(text: string, pipeline: string | undefined): Resource<PipelineCheck> {
  const definition = useDebounced(text, CHECK_AFTER_MS);
  return useLoad(
    definition.trim() ? definition : null,
    (signal) => api.post("pipelines/validate", { definition, pipeline }, signal),
    { keepPrevious: true },
  );
}

function Tasks({ check, onChoose }: { check?: PipelineCheck; onChoose: (at: Fault) => void }) {
  // Half-typed YAML often does not parse, so the last good picture is kept until it does.
  const [last, setLast] = useState(check);
  useEffect(() => {
    if (check?.tasks.length !== 0) setLast(check);
  }, [check]);
  const shown = check?.tasks.length === 0 ? last : check;
  return (
    <Card title="Tasks" count={shown?.tasks.length} flush>
      <div class="task-canvas">
        {shown?.tasks.length ? (
          <TaskPicture {...shown} onChoose={(task) => onChoose(faultAt(task))} />
        ) : (
          <EmptyState title="No tasks yet" icon={Route}>
            Tasks are drawn here as you type.
          </EmptyState>
        )}
      </div>
    </Card>
  );
}

export function PipelineEditor({
  id,
  resource,
}: {
  id: string;
  resource: Resource<PipelineDetail>;
}) {
  const { route } = useLocation();
  const pipeline = resource.data;
  const edit = useEdit(draftName(id), savedOf(pipeline));
  const { text, version } = edit;
  const draft = edit.isEdited ? text : undefined;
  const check = useCheck(text, pipeline?.id);
  const faults = useMemo(() => check.data?.errors.map(faultAt), [check.data]);
  const [reveal, setReveal] = useState<Fault>();
  const [refusal, setRefusal] = useState<string>();
  const [refreshed, setRefreshed] = useState<string>();
  const [task, setTask] = useState<string>();
  const [isDiscarding, setDiscarding] = useState(false);
  const language = useMemo(() => [yaml(), EditorView.lineWrapping], []);
  usePolling(resource, pipeline?.state === "calculating");

  const type = (typed: string) => {
    edit.type(typed);
    setRefusal(undefined);
  };
  const maySave = edit.isEdited && (!pipeline || (pipeline.may_modify && !edit.conflict));
  const save = useAction(
    async () => {
      if (!maySave) return;
      const answer = await (pipeline
        ? api.put(`pipelines/${id}`, { definition: text, version })
        : api.post("pipelines", { definition: text }));
      edit.finish(savedOf(answer), draftName(answer.id));
      toast("Pipeline saved");
      if (pipeline) resource.set(answer);
      else route(pipelinePath(answer.id), true);
    },
    (error) => {
      const { conflict, detail, status } = toApiError(error);
      if (status === 404) resource.reload();
      else if (!conflict) setRefusal(detail);
    },
  );
  const calculate = useAction(async () => {
    setTask((await api.post(`pipelines/${id}/calculate`)).id);
    setRefreshed(undefined);
    resource.reload();
  });
  const refresh = useAction(async () => {
    const answer = await api.post(`pipelines/${id}/refresh`);
    resource.set(answer.pipeline);
    setRefreshed(changesText(answer));
    check.reload();
  });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save.run();
  };
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });

  const badges = (
    <>
      {pipeline && <StateBadge pipeline={pipeline} />}
      {draft !== undefined && <span class="badge badge-accent">Unsaved changes</span>}
    </>
  );
  const actions = (
    <div class="lead-row">
      {(pipeline?.may_modify ?? true) && (
        <Button variant="primary" aria-disabled={!maySave || save.busy} onClick={() => save.run()}>
          Save
        </Button>
      )}
      <PipelineMenu
        pipeline={pipeline}
        draft={draft}
        onCalculate={calculate.run}
        onRefresh={refresh.run}
      />
    </div>
  );
  const tools =
    draft !== undefined ? (
      <Button small onClick={() => setDiscarding(true)}>
        Discard changes
      </Button>
    ) : (
      !pipeline && (
        <Button small onClick={() => type(EXAMPLE)}>
          Start from an example
        </Button>
      )
    );
  const discard = async () => {
    edit.discard();
    setRefusal(undefined);
    setDiscarding(false);
  };
  const hint = pipeline?.may_modify === false ? " · To keep changes of your own, use Save As" : "";
  return (
    <Page
      title={pipeline?.name ?? "New pipeline"}
      kind="pipeline"
      crumbs={[{ label: "Pipelines", href: "/pipelines" }]}
      badges={badges}
      subtitle={`${pipeline?.description ?? "Analysed for lineage only; it is never run"}${hint}`}
      actions={actions}
    >
      <PageBody>
        {resource.error && (
          <p class="notice pipeline-notice pipeline-warning" role="alert">
            <Icon icon={CircleAlert} />
            <span>
              This pipeline was deleted, or is now hidden from you. Save keeps your text as a new
              one.
            </span>
          </p>
        )}
        {pipeline && <ConflictNotice edit={edit} what="This pipeline" />}
        {refusal && (
          <p class="notice pipeline-notice pipeline-refusal" role="alert">
            <Icon icon={CircleAlert} />
            <span>Not saved. {refusal}</span>
          </p>
        )}
        {refreshed && (
          <p class="notice" role="status">
            Metadata refreshed. {refreshed}
          </p>
        )}
        {pipeline && <StateNotice pipeline={pipeline} task={task} />}
        <div class="pipeline-panes">
          <div class="stack">
            <Card title="Definition" tools={tools} flush>
              <CodeEditor
                label="Definition in YAML or JSON"
                class="pipeline-editor"
                language={language}
                placeholder="Type or paste a definition, in YAML or JSON"
                text={text}
                onChange={type}
                onSubmit={save.run}
                gaps={check.data?.gaps}
                faults={faults}
                reveal={reveal}
              />
              <Validation check={check} onChoose={(error) => setReveal(faultAt(error))} />
            </Card>
            {pipeline && <SavedLineage pipeline={pipeline} />}
          </div>
          <Tasks check={check.data} onChoose={setReveal} />
        </div>
      </PageBody>
      {isDiscarding && (
        <FormDialog
          title="Discard your changes?"
          action="Discard"
          danger
          onSubmit={discard}
          onClose={() => setDiscarding(false)}
        >
          <p class="dialog-text">Everything typed since the last save is removed.</p>
        </FormDialog>
      )}
    </Page>
  );
}
