/** Chooses the dataset that the examples ask about. */
import { api, type Query } from "../../api/client";
import type { Dataset, DatasetSummary, Page } from "../../api/types";
import type { Subject } from "./examples";

const DEMO: Subject = { table: "retail.gold.customer_revenue", column: "net_revenue" };
const PLACEHOLDER: Subject = { table: "catalog.schema.table", column: "column" };

/** A view comes before a table, as it is sure to come from somewhere. */
const CANDIDATES: Query[] = [{ q: DEMO.table }, { kind: "view" }, { kind: "table" }];

export async function findSubject(signal: AbortSignal): Promise<Subject> {
  for (const query of CANDIDATES) {
    const page = await api.get<Page<DatasetSummary>>("datasets", { ...query, limit: 1 }, signal);
    const [found] = page.results;
    if (!found) continue;
    if (found.name === DEMO.table) return DEMO;
    const { columns } = await api.get<Dataset>(`datasets/${found.id}`, {}, signal);
    return { table: found.name, column: columns[0]?.name ?? PLACEHOLDER.column };
  }
  return PLACEHOLDER;
}
