/** The one script that an exported file holds as text. It unpacks the pages' build, and runs it. */
import type { Snapshot } from "./snapshot";

interface Program {
  styles: string;
  /** Each comes after those that it imports. */
  modules: [name: string, code: string][];
}

async function unpacked<T>(id: string): Promise<T> {
  const packed = await fetch(`data:;base64,${document.getElementById(id)?.textContent}`);
  return new Response(packed.body?.pipeThrough(new DecompressionStream("gzip"))).json();
}

async function start(root: HTMLElement): Promise<void> {
  const [program, snapshot] = await Promise.all([
    unpacked<Program>("program"),
    unpacked<Snapshot>("snapshot"),
  ]);
  const styles = document.createElement("style");
  styles.textContent = program.styles;
  document.head.append(styles);
  const addresses = new Map<string, string>();
  let entry = "";
  for (const [name, code] of program.modules) {
    const linked = code.replace(/"\.\/(?:chunks\/)?([\w-]+\.js)"/g, (path, imported) =>
      addresses.has(imported) ? `"${addresses.get(imported)}"` : path,
    );
    entry = URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
    addresses.set(name.replace("chunks/", ""), entry);
  }
  const { open }: typeof import("./main") = await import(entry);
  await open(snapshot, root);
}

const root = document.getElementById("app") ?? document.body;
start(root).catch((error) => {
  root.textContent = `This file is damaged, or the browser is too old for it. ${error}`;
});
