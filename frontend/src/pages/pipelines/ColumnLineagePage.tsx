import { Download, ListTree } from "lucide";
import { useMemo, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import type { ColumnTree, Direction } from "../../api/types";
import { useResource } from "../../api/useResource";
import { Button } from "../../ui/Button";
import { CodeBlock } from "../../ui/CodeBlock";
import { Gaps } from "../../ui/Gaps";
import { noneFound } from "../../ui/NoneFound";
import { EmptyState, Loaded } from "../../ui/States";
import { Card } from "../parts/Card";
import { ColumnTreeCard } from "./ColumnTreeCard";
import { DatasetField } from "./DatasetField";
import { PipelinesSection } from "./PipelinesSection";
import { jsonText, saveJson } from "./saveJson";

interface Choice {
  dataset?: string;
  column?: string;
  direction?: string;
  as_of?: string;
}

function addressOf(choice: Choice): string {
  const given = Object.entries(choice).filter(([, value]) => value);
  return `/column-lineage?${new URLSearchParams(given)}`;
}

function Chooser({ asked, onAsk }: { asked: Choice; onAsk: (choice: Choice) => void }) {
  const [edits, setEdits] = useState<{ of: Choice; choice: Choice }>();
  const choice = edits?.of === asked ? edits.choice : asked;
  const edit = (changes: Choice) => setEdits({ of: asked, choice: { ...choice, ...changes } });
  const path = choice.dataset ? (`datasets/${encodeURIComponent(choice.dataset)}` as const) : null;
  const { data: dataset, error } = useResource(path, { as_of: choice.as_of });
  const names = dataset?.columns.map(({ name }) => name) ?? [];
  const column = names.find((name) => name.toLowerCase() === choice.column?.toLowerCase());
  const prompt = dataset && names.length === 0 ? "No known columns" : "Choose a column";
  return (
    <form
      class="column-chooser"
      onSubmit={(event) => {
        event.preventDefault();
        onAsk({ ...choice, column });
      }}
    >
      <DatasetField
        name={dataset?.name ?? ""}
        onChoose={(id) => edit({ dataset: id, column: "" })}
      />
      <label class="field">
        Column
        <select
          class="input"
          disabled={names.length === 0}
          value={column ?? ""}
          onChange={(event) => edit({ column: event.currentTarget.value })}
        >
          <option value="">{prompt}</option>
          {names.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <label class="field">
        Direction
        <select
          class="input"
          value={choice.direction ?? "upstream"}
          onChange={(event) => edit({ direction: event.currentTarget.value })}
        >
          <option value="upstream">Upstream</option>
          <option value="downstream">Downstream</option>
        </select>
      </label>
      <Button type="submit" variant="primary" disabled={!column}>
        Get Column Lineage
      </Button>
      {error && (
        <p class="form-error" role="alert">
          {error.detail}
        </p>
      )}
    </form>
  );
}

function Answer({ tree }: { tree: ColumnTree }) {
  const text = useMemo(() => jsonText(tree), [tree]);
  const save = () => saveJson(tree, `${tree.dataset.name}.${tree.column}-${tree.direction}`);
  const download = (
    <Button small icon={Download} onClick={save}>
      Download JSON
    </Button>
  );
  return (
    <>
      <Gaps gaps={tree.gaps} />
      {tree.nodes.length === 1 && (
        <p class="notice" role="status">
          {noneFound(
            tree,
            `Nothing is known ${tree.direction} of ${tree.column}.`,
            `anything is ${tree.direction} of ${tree.column}`,
          )}
        </p>
      )}
      <div class="column-answer">
        <ColumnTreeCard key={text} nodes={tree.nodes} />
        <Card title="JSON" tools={download} flush>
          <CodeBlock label="Lineage as JSON" text={text} />
        </Card>
      </div>
    </>
  );
}

export function ColumnLineagePage() {
  const { query, route } = useLocation();
  const asked: Choice = query;
  const { dataset: anchor = "", column = "", as_of } = asked;
  // The server refuses any other direction, and its message is shown.
  const direction = asked.direction as Direction | undefined;
  const isAsked = anchor && column;
  const question = { anchor, column, direction, as_of };
  const tree = useResource(isAsked ? "column-tree" : null, question);
  const ask = (choice: Choice) =>
    addressOf(choice) === addressOf(asked) ? tree.reload() : route(addressOf(choice));
  return (
    <PipelinesSection>
      <Chooser asked={asked} onAsk={ask} />
      {as_of && tree.data && (
        <p class="notice">
          <span>
            As of {as_of}. <a href={addressOf({ ...asked, as_of: "" })}>Show it as it is now</a>
          </span>
        </p>
      )}
      {isAsked ? (
        <Loaded resource={tree}>{(data) => <Answer tree={data} />}</Loaded>
      ) : (
        <EmptyState title="Choose a dataset, then a column" icon={ListTree}>
          Choose any column in the catalog. Inside a pipeline, the tree shows each task.
        </EmptyState>
      )}
    </PipelinesSection>
  );
}
