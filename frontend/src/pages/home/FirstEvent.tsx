import { KeyRound } from "lucide";
import { useState } from "preact/hooks";
import { api } from "../../api/client";
import { useOverview } from "../../api/overview";
import { Button } from "../../ui/Button";
import { CodeBlock } from "../../ui/CodeBlock";
import { useMe } from "../../ui/session";
import { Tabs } from "../../ui/Tabs";
import { counted } from "../../ui/text";
import { useAction } from "../../ui/useAction";
import { snippets } from "./snippets";

function Producers({ token }: { token: string | undefined }) {
  const [openedAt] = useState(() => new Date());
  const ways = snippets(location.origin, token ?? "YOUR_TOKEN", openedAt);
  const [chosen, setChosen] = useState<string>(ways[0].id);
  const way = ways.find(({ id }) => id === chosen) ?? ways[0];
  return (
    <Tabs label="Producers" tabs={ways} selected={way.id} onSelect={setChosen}>
      <p class="muted">{way.hint}</p>
      <CodeBlock label="Snippet" text={way.lines.join("\n")} />
    </Tabs>
  );
}

export function FirstEvent() {
  const { is_admin } = useMe();
  const { failed } = useOverview();
  const [token, setToken] = useState<string>();
  const create = useAction(async () => {
    const request = { name: "First event", scope: "ingest" } as const;
    setToken((await api.post("tokens", request)).token);
  });

  return (
    <div class="page">
      <div class="hero">
        <h1>{is_admin ? "Send your first event" : "No datasets that you may see"}</h1>
        <p>
          {!is_admin && "If you expected to find datasets here, ask an administrator for access. "}
          The catalog fills itself from the OpenLineage events that your jobs send, from{" "}
          <a href="/imports">a repository of code</a>, or from <a href="/sql">SQL that you paste</a>
          .
        </p>
      </div>
      <div class="page-body home-body">
        <ol class="panel steps">
          <li>
            <h2>Make a token</h2>
            <p class="muted" role="status">
              {token
                ? "Copy it now: it is not shown again. The snippets below already hold it."
                : "It can send events, and nothing else."}
            </p>
            {token ? (
              <CodeBlock label="Token" text={token} />
            ) : (
              <Button variant="accent" icon={KeyRound} onClick={() => create.run()}>
                Create token
              </Button>
            )}
          </li>
          <li>
            <h2>Point a producer at Headwater</h2>
            <Producers token={token} />
          </li>
          <li>
            <h2>Watch it arrive</h2>
            <p class="muted status">
              <span class="spinner" />
              Waiting. The catalog opens here as soon as{" "}
              {is_admin ? "a dataset is recorded" : "you may see a dataset"}.
            </p>
            {failed > 0 && <a href="/events">{counted(failed, "event")} failed: see why</a>}
          </li>
        </ol>
      </div>
    </div>
  );
}
