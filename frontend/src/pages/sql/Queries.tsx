import "./queries.css";
import { SquareTerminal } from "lucide";
import type { QueryRecord, Ref } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { datasetPath, processPath } from "../../paths";
import { CodeBlock } from "../../ui/CodeBlock";
import { Moment } from "../../ui/Moment";
import { NoneListed } from "../../ui/NoneFound";
import { Card } from "../parts/Card";
import { type Fact, Facts } from "../parts/Facts";
import { useTextFilter } from "../parts/filters";
import { PageBody } from "../parts/Page";
import { NoMatch, PagedList } from "../parts/Table";

const datasetLinks = (datasets: Ref[]) =>
  datasets.length > 0 && (
    <ul>
      {datasets.map(({ id, name }) => (
        <li key={id}>
          <a href={datasetPath(id)}>{name}</a>
        </li>
      ))}
    </ul>
  );

function Statement({ query }: { query: QueryRecord }) {
  const { kind, at, user, process, reads, writes, text } = query;
  const facts: Fact[] = [
    ["User", user],
    ["Process", process && <a href={processPath(process.id)}>{process.name}</a>],
    ["Reads", datasetLinks(reads)],
    ["Writes", datasetLinks(writes)],
  ];
  return (
    <li>
      <div class="query-about">
        <p class="query-head">
          <span class={writes.length > 0 ? "badge badge-accent" : "badge"}>
            {kind.replaceAll("_", " ").toUpperCase()}
          </span>
          <Moment at={at} />
        </p>
        <Facts facts={facts} />
      </div>
      <CodeBlock label="SQL" text={text} sql />
    </li>
  );
}

export function Queries({ of }: { of: { dataset: string } | { process: string } }) {
  const { text, field } = useTextFilter("Find in SQL");
  const list = usePaged("queries", { ...of, q: text }, 20);
  const nothing = (
    <NoneListed things="queries" title="No queries recorded" icon={SquareTerminal}>
      Statements appear here once they are recorded, or imported from files or a query log.{" "}
      <a href="/sql">Record SQL</a>
    </NoneListed>
  );
  return (
    <PageBody>
      <Card title="Queries" count={list.data?.count} tools={field} flush>
        <PagedList list={list} empty={text ? <NoMatch /> : nothing}>
          {(queries) => (
            <ul class="queries">
              {queries.map((query) => (
                <Statement key={query.id} query={query} />
              ))}
            </ul>
          )}
        </PagedList>
      </Card>
    </PageBody>
  );
}
