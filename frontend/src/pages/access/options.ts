/** What the pickers offer. */

import { api } from "../../api/client";
import { shortName } from "../../api/sources";
import type { FindOptions, Option } from "./Picker";

const MAX_PAGE_SIZE = 1000;
const SHOWN = 50;

export function principalsIn(list: "principals" | "users" | "groups", except: string[] = []) {
  const find: FindOptions = async (q, signal) => {
    const limit = Math.min(SHOWN + except.length, MAX_PAGE_SIZE);
    const { results } = await api.get(list, { q, limit }, signal);
    return results
      .filter(({ name }) => !except.includes(name))
      .map(({ name, kind }) => ({ value: name, label: name, kind }));
  };
  return find;
}

/** These lists are short, and their routes do not search. */
async function containers(
  kind: "catalog" | "source" | "workspace",
  text: string,
  signal: AbortSignal,
): Promise<Option[]> {
  const { results } = await api.get(`${kind}s`, { limit: MAX_PAGE_SIZE }, signal);
  return results
    .filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()))
    .slice(0, SHOWN)
    .map((found) => ({
      value: `${kind}:${found.id}`,
      label: kind === "workspace" ? found.name : shortName(found.name),
      kind,
      context:
        "source" in found && found.source.name !== found.name
          ? shortName(found.source.name)
          : undefined,
    }));
}

async function schemasAndDatasets(q: string, signal: AbortSignal): Promise<Option[]> {
  if (!q) return [];
  const { results } = await api.get("search", { q, limit: 2 * SHOWN }, signal);
  return results
    .filter(({ kind }) => kind !== "process" && kind !== "column" && kind !== "catalog")
    .map(({ id, name, kind, source }) => {
      const level = kind === "schema" ? kind : "dataset";
      return { value: `${level}:${id}`, label: name, kind, context: source && shortName(source) };
    });
}

export const securables: FindOptions = async (text, signal) => {
  const lists = await Promise.all([
    containers("catalog", text, signal),
    schemasAndDatasets(text, signal),
    containers("workspace", text, signal),
    containers("source", text, signal),
  ]);
  return lists.flat();
};

const isReal = ({ label, context }: Option) =>
  ![label, context].some((name) => name?.startsWith("reference:"));

async function schemas(text: string, signal: AbortSignal): Promise<Option[]> {
  const { results } = await api.get("schemas", { q: text, limit: SHOWN }, signal);
  return results.map(({ id, name, catalog, source }): Option => {
    const label = catalog.name === source.name ? name : `${catalog.name}.${name}`;
    return { value: `schema:${id}`, label, kind: "schema", context: shortName(source.name) };
  });
}

export const realSources: FindOptions = async (text, signal) =>
  (await containers("source", text, signal)).filter(isReal);

export const realContainers: FindOptions = async (text, signal) => {
  const lists = await Promise.all([
    containers("source", text, signal),
    containers("catalog", text, signal),
    schemas(text, signal),
  ]);
  return lists.flat().filter(isReal);
};
