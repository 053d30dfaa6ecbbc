import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { lock } from "proper-lockfile";

const isEntry = (name) => Number(!name.includes("/"));

/** Makes `folder` hold exactly `files`, even while it is being served or built by someone else. */
export async function publish(folder, files) {
  mkdirSync(folder, { recursive: true });
  const release = await lock(folder, { retries: { retries: 100, factor: 1, minTimeout: 200 } });
  try {
    // Entries go last, so that none refers to a chunk that is not there yet.
    for (const name of [...files.keys()].sort((a, b) => isEntry(a) - isEntry(b))) {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(`${path}.partial`, files.get(name));
      renameSync(`${path}.partial`, path);
    }
    for (const name of readdirSync(folder, { recursive: true })) {
      const path = join(folder, name);
      if (statSync(path).isFile() && !files.has(name.replaceAll("\\", "/"))) rmSync(path);
    }
  } finally {
    await release();
  }
}
