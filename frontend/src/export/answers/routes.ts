/** The routes that the explorer and the overview call, answered from a snapshot. */
import { ApiError } from "../../api/client";
import type { Direction, GraphColumns, Me, Page } from "../../api/types";
import { DIRECTIONS } from "../../explorer/model/view";
import { datasetSummary } from "./Diagram";
import { codeOfColumn, codeOfEdge, edgeDetail, linksOfProcess } from "./edges";
import { columnPaths, datasetPaths, graph, neighbourWalk, trace } from "./graphs";
import { byKeys, endOf, type Held, presentFlows, type Seen } from "./held";
import { hasWords, impact, impactCsv } from "./impact";

const ME: Me = {
  username: "",
  is_admin: false,
  has_password: false,
  preferences: { upstream_depth: 3, downstream_depth: 3, theme: "system" },
};

interface Body {
  datasets: string[];
  among?: string[] | null;
}

const needsServer = () => new ApiError(400, { detail: "That needs a Headwater server." });

export const isNamed = ({ detail }: Seen, words: string) =>
  [detail, ...detail.other_names].some(({ name }) => hasWords(name, words));

function graphColumns(held: Held, { datasets, among }: Body): GraphColumns {
  const [found, others] = [datasets.flatMap((id) => held.datasets.get(id) ?? []), new Set(among)];
  const links = DIRECTIONS.flatMap((side) =>
    found
      .flatMap((dataset) => dataset.links[side])
      .filter((link) => !among || others.has(endOf(link, side)?.id ?? "")),
  );
  return {
    columns: Object.fromEntries(found.map(({ id, detail }) => [id, detail.columns])),
    flows: presentFlows([...new Set(links)].flatMap(({ flows }) => flows)),
  };
}

/** `target` is a path beneath /api/v1/, with its query. Text is a download, and all else JSON. */
export function answer(held: Held, target: string, body: Body = { datasets: [] }): unknown {
  const { pathname, searchParams: query } = new URL(target, "file:///");
  const text = (name: string) => query.get(name) ?? "";
  const number = (name: string) => (query.has(name) ? Number(query.get(name)) : null);
  const [offset, limit] = [number("offset") ?? 0, number("limit")];
  const reach = { external: text("external") === "true" };
  const page = <T, Shown>(rows: T[], present: (rows: T[]) => Shown[]): Page<Shown> => ({
    ...{ count: rows.length, next: null, previous: null },
    results: present(rows.slice(offset, offset + (limit ?? 100))),
  });
  const anchor = () => held.anchor(text("anchor"));
  const dataset = (name = "anchor") => held.dataset(text(name));
  if (query.has("as_of")) throw needsServer();

  const [, kind, id = "", ...rest] = pathname.split("/");
  switch (id && kind !== "graph" ? [kind, "{}", ...rest].join("/") : pathname.slice(1)) {
    case "me":
      return ME;
    case "graph": {
      const depths = { upstream: number("upstream") ?? 3, downstream: number("downstream") ?? 3 };
      const caps = { fanOut: number("fan_out"), limit: limit ?? 1000 };
      return graph(held, anchor(), depths, { ...reach, ...caps });
    }
    case "graph/columns":
      return graphColumns(held, body);
    case "graph/labels": {
      const found = body.datasets.map((one) => [one, held.datasets.get(one)?.labels]);
      return { labels: Object.fromEntries(found.filter(([, labels]) => labels)) };
    }
    case "graph/overview":
      if (query.has("of") || !held.snapshot.overview) throw needsServer();
      return held.snapshot.overview;
    case "trace":
      return trace(held, dataset(), text("column"), { ...reach, limit: limit ?? 1000 });
    case "paths":
      return query.has("column")
        ? columnPaths(held, [dataset(), text("column")], [dataset("to"), text("to_column")], reach)
        : datasetPaths(held, anchor(), dataset("to"), reach);
    case "neighbours": {
      const { ends, present } = neighbourWalk(anchor(), text("direction") as Direction);
      return page(
        ends.filter((end) => isNamed(end, text("q"))),
        present,
      );
    }
    case "impact": {
      const sides = DIRECTIONS.filter((side) => ["", "both", side].includes(text("direction")));
      const depth = number("depth");
      const all = impact(held, anchor(), query.get("column"), sides, { ...reach, depth });
      if (text("format") === "csv") return impactCsv(all);
      const rows = all.results
        .filter((row) => ["", row.kind].includes(text("kind")))
        .filter((row) => hasWords(`${row.name}.${row.column ?? ""}`, text("q")));
      const results = rows.slice(offset, offset + (limit ?? Infinity));
      return { ...all, count: rows.length, results };
    }
    case "datasets": {
      const found = [...held.datasets.values()].filter((one) => isNamed(one, text("q")));
      return page(found.sort(byKeys((x) => [x.detail.name])), (rows) => rows.map(datasetSummary));
    }
    case "datasets/{}":
      return held.dataset(id).detail;
    case "processes/{}":
      return held.process(id).detail;
    case "processes/{}/edges": {
      const links = linksOfProcess(held.process(id), text("q"), query.get("type"));
      return page(links, (rows) => rows.map(edgeDetail));
    }
    case "edges/{}":
      return edgeDetail(held.link(id));
    case "edges/{}/code":
      return codeOfEdge(held.link(id));
    case "code":
      return codeOfColumn(held, dataset(), text("column"));
    case "manual-links": {
      const links = held.snapshot.manual_links.filter(({ source, target }) =>
        [source.id, target.id].includes(text("dataset")),
      );
      return page(links, (rows) => rows);
    }
    default:
      throw needsServer();
  }
}
