import { TriangleAlert } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { api, toApiError } from "../../api/client";
import type { Query } from "../../api/routes";
import type { ComputeDetail } from "../../api/types";
import { useLoad, useResource } from "../../api/useResource";
import { workspacePath } from "../../paths";
import { Button } from "../../ui/Button";
import { CodeBlock } from "../../ui/CodeBlock";
import { Icon } from "../../ui/Icon";
import { Moment } from "../../ui/Moment";
import { Loaded } from "../../ui/States";
import { propertiesWithoutSecrets } from "../../ui/secrets";
import { type Tab, Tabs } from "../../ui/Tabs";
import { counted } from "../../ui/text";
import { toast } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import { useEdit } from "../../ui/useEdit";
import { Card } from "../parts/Card";
import { ConflictNotice } from "../parts/ConflictNotice";
import { type Fact, Facts } from "../parts/Facts";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { RunList } from "../workflows/RunList";
import { ComputeActions } from "./ComputeActions";
import { mergeProperties } from "./mergeProperties";
import { AdvancedOptions, CaptureBadge } from "./parts";

type Scala = NonNullable<Query<"GET", "computes/{}/settings">["scala"]>;

const SCALAS: Tab<Scala>[] = [
  { id: "2.13", label: "Spark 4 · Scala 2.13" },
  { id: "2.12", label: "Spark 3 · Scala 2.12" },
];

const shellWord = (text: string) =>
  /^[\w@.+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

function Notice({ children }: { children: ComponentChildren }) {
  return (
    <p class="notice compute-notice" role="status">
      <Icon icon={TriangleAlert} size={16} />
      <span>{children}</span>
    </p>
  );
}

const savedOf = ({ spark_conf_text: text, version }: ComputeDetail) => ({ text, version });

function Configuration(props: { compute: ComputeDetail; onSaved: (saved: ComputeDetail) => void }) {
  const { id, can_modify } = props.compute;
  const edit = useEdit(`compute:${id}`, savedOf(props.compute), propertiesWithoutSecrets);
  const [problem, setProblem] = useState<string>();
  const save = useAction(
    async () => {
      const body = { spark_conf: edit.text, version: edit.version };
      const answer = await api.patch(`computes/${id}`, body);
      edit.finish(savedOf(answer));
      props.onSaved(answer);
      setProblem(undefined);
      toast("Configuration saved");
    },
    (error) => {
      const { conflict, detail } = toApiError(error);
      setProblem(conflict ? undefined : detail);
    },
  );
  return (
    <Card
      title="Configuration"
      tools={
        edit.isEdited && (
          <>
            <span class="badge badge-accent">Unsaved changes</span>
            <Button small onClick={edit.discard}>
              Discard changes
            </Button>
          </>
        )
      }
    >
      <ConflictNotice edit={edit} what="This configuration" merge={mergeProperties} />
      <form
        onSubmit={(event) => {
          event.preventDefault();
          save.run();
        }}
      >
        <AdvancedOptions edit={edit} readOnly={!can_modify} open>
          {problem && (
            <p class="form-error" role="alert">
              {problem}
            </p>
          )}
          {can_modify && (
            <Button type="submit" variant="primary" aria-disabled={save.busy || !!edit.conflict}>
              Save
            </Button>
          )}
        </AdvancedOptions>
      </form>
    </Card>
  );
}

function ClusterSettings({ compute }: { compute: ComputeDetail }) {
  const [scala, setScala] = useState<Scala>("2.13");
  const settings = useLoad(
    [compute.id, scala, compute.spark_conf_text].join(),
    (signal) => api.get(`computes/${compute.id}/settings`, { scala }, signal),
    { keepPrevious: true },
  );
  return (
    <Card title="Settings to paste">
      <div class="compute-section">
        <p class="muted">
          Put these in the cluster's Spark configuration, with this compute's token in place of
          COMPUTE_TOKEN.
        </p>
        <Tabs label="Spark version" tabs={SCALAS} selected={scala} onSelect={setScala}>
          <Loaded resource={settings}>
            {({ text }) => <CodeBlock label="Spark settings" text={text} />}
          </Loaded>
        </Tabs>
      </div>
    </Card>
  );
}

function Aside({ compute }: { compute: ComputeDetail }) {
  const { name, workspace, last_event_at, last_turned_away_at, turned_away } = compute;
  const facts: Fact[] = [
    ["Workspace", <a href={workspacePath(workspace.id)}>{workspace.name}</a>],
    ["ID", <code>{compute.id}</code>],
    ["Added", <Moment at={compute.created_at} />],
    ["Last event", last_event_at ? <Moment at={last_event_at} /> : "None yet"],
    ["Turned away", turned_away > 0 && counted(turned_away, "event")],
    ["Last turned away", last_turned_away_at && <Moment at={last_turned_away_at} />],
    ["Token", compute.has_token ? compute.acts_as && `Acts as ${compute.acts_as}` : "None yet"],
  ];
  const options = `--compute ${shellWord(name)} --workspace ${shellWord(workspace.name)}`;
  return (
    <>
      <Card title="Details">
        <Facts facts={facts} />
      </Card>
      <Card title="Run on it">
        <div class="compute-section">
          <p class="muted">
            This sets capture up for one script or notebook, with nothing to paste.
          </p>
          <CodeBlock label="Command" text={`headwater run ${options} -- python job.py`} />
        </div>
      </Card>
    </>
  );
}

export function ComputePage({ id }: { id: string }) {
  const resource = useResource(`computes/${id}`);
  return (
    <LoadedPage resource={resource}>
      {(compute) => (
        <Page
          title={compute.name}
          kind="compute"
          crumbs={[{ label: "Computes", href: "/computes" }]}
          badges={<CaptureBadge on={compute.capturing} />}
          subtitle={`Compute · ${compute.workspace.name}`}
          actions={compute.can_modify && <ComputeActions compute={compute} resource={resource} />}
        >
          <PageBody aside={<Aside compute={compute} />}>
            {!compute.capturing && (
              <Notice>
                Capture is off, so nothing from this compute is recorded. Its settings disable the
                listener, and events that still come are turned away.
              </Notice>
            )}
            {compute.withheld.length > 0 && (
              <Notice>
                Secrets are not kept, so set these on the cluster itself:{" "}
                {compute.withheld.join(", ")}.
              </Notice>
            )}
            <Configuration compute={compute} onSaved={resource.set} />
            <ClusterSettings compute={compute} />
            <RunList title="Runs" query={{ compute: id }} pageSize={10} />
          </PageBody>
        </Page>
      )}
    </LoadedPage>
  );
}
