/** What is typed on the SQL page. */
import { draftSignal } from "../../ui/drafts";

export interface Draft {
  sql: string;
  dialect: string;
  namespace: string;
  process: string;
  default_catalog: string;
  default_schema: string;
}

export const draft = draftSignal<Draft>("sql", {
  sql: "",
  dialect: "",
  namespace: "",
  process: "",
  default_catalog: "",
  default_schema: "",
});

export function editDraft(changes: Partial<Draft>): void {
  draft.value = { ...draft.peek(), ...changes };
}

/** The body of a request: a blank option is left to the server's default. */
export function requestOf({ sql, ...options }: Draft) {
  const given = Object.entries(options)
    .map(([name, value]) => [name, value.trim()] as const)
    .filter(([, value]) => value);
  return { sql, ...Object.fromEntries(given) };
}
