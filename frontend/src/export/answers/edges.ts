/** The details of edges, and the code behind them. */
import type { Code, EdgeDetail, Gap } from "../../api/types";
import { groupBy } from "../../explorer/collections";
import type { HeldStatement } from "../snapshot";
import { datasetSummary, processSummary } from "./Diagram";
import * as gaps from "./gaps";
import {
  byKeys,
  findColumn,
  type Held,
  isSeen,
  type Link,
  type LinkedFlow,
  type Process,
  presentFlows,
  type Seen,
  withTasks,
} from "./held";
import { hasWords } from "./impact";
import { ColumnWalk } from "./walks";

export function edgeDetail(link: Link): EdgeDetail {
  const { id, statement, source, target, process } = link;
  const { origin, stale, since, sql, file } = statement;
  const hidden = new Set([source, target].filter((end) => end && !isSeen(end))).size;
  return {
    ...{ id, origin, stale, since, sql, hidden },
    source: isSeen(source) ? datasetSummary(source) : null,
    target: isSeen(target) ? datasetSummary(target) : null,
    process: process && processSummary(process),
    manual_links: link.manualLinks,
    file: isSeen(source) && isSeen(target) ? file : null,
    flows: presentFlows(link.flows),
    ...gaps.completeness(gaps.ofHidden(hidden), statement.gaps),
  };
}

export function linksOfProcess(process: Process, words: string, type: string | null): Link[] {
  const names = ({ source, target }: Link) => [target, source].map((x) => x?.detail?.name ?? "");
  const matches = (link: Link) => {
    const flows = presentFlows(link.flows).filter((flow) => !type || flow.type === type);
    const mapped = flows.map(({ source, target }) => `${source.column} ${target.column ?? ""}`);
    return (flows.length > 0 || !type) && hasWords([...names(link), ...mapped].join(" "), words);
  };
  return [...withTasks(process)]
    .flatMap(({ links }) => links)
    .filter((link) => names(link).some(Boolean) && matches(link))
    .sort(byKeys((link) => [...names(link), link.statement.id]));
}

function code(links: Iterable<Link>, flows: LinkedFlow[], lacking: Gap[]): Code {
  const processes = new Map([...links].map(({ statement, process }) => [statement, process]));
  const statements = [...processes.keys()].sort((a, b) => a.id - b.id);
  const byStatement = groupBy(flows, ({ link }) => link.statement);
  const listingsOf = (statement: HeldStatement) => {
    const own = (byStatement.get(statement) ?? []).flatMap((linked) =>
      presentFlows([linked]).map((flow) => {
        const [at = 0, first_line = null, last_line = null] = linked.flow[8] ?? [];
        return { at, lit: { flow, first_line, last_line } };
      }),
    );
    const process = processes.get(statement);
    return statement.listings
      .map((listing, index) => ({
        ...listing,
        process: process ? processSummary(process) : null,
        flows: own.filter(({ at }) => at === index).map(({ lit }) => lit),
      }))
      .filter((listing, index) => listing.flows.length > 0 || (index === 0 && own.length === 0));
  };
  return {
    listings: statements.flatMap(listingsOf),
    ...gaps.completeness(gaps.capped([...statements.flatMap((x) => x.code_gaps), ...lacking])),
  };
}

export const codeOfEdge = (link: Link) => code([link], link.flows, []);

export function codeOfColumn(held: Held, dataset: Seen, name: string): Code {
  const reach = { external: false, depth: 1 };
  const walk = new ColumnWalk(dataset, findColumn(dataset, name), "upstream", reach);
  const flows = [...walk.flows];
  const links = flows.length > 0 ? flows.map(({ link }) => link) : walk.links;
  return code(links, flows, [...gaps.ofOmissions(held, walk.omissions), ...walk.gaps()]);
}
