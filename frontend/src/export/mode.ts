/** Whether the explorer runs from an exported file, where what needs a server is left out. */
let file: { has_sql: boolean } | null = null;

export function setExported(snapshot: { has_sql: boolean }): void {
  file = { has_sql: snapshot.has_sql };
}

export const hasServer = () => file === null;

export const hasCode = () => file?.has_sql ?? true;
