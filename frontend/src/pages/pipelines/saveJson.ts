import { saveFile } from "../../ui/saveFile";

export const jsonText = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

export function saveJson(value: unknown, name: string): void {
  const file = `${name.replace(/[^\p{L}\p{N}_.-]+/gu, "_").slice(-150)}.json`;
  saveFile(new Blob([jsonText(value)], { type: "application/json" }), file);
}
