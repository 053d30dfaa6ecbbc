import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE = /^(?:.*\/)?node_modules\/((?:@[^/]+\/)?[^/]+)/;

/** The library files that reach the output, by the folder of their package. */
function usedFiles(metafile) {
  const used = Object.values(metafile.outputs)
    .flatMap((output) => Object.entries(output.inputs))
    .filter(([path, input]) => input.bytesInOutput > 0 && PACKAGE.test(path))
    .map(([path]) => path);
  const byFolder = new Map();
  for (const path of [...new Set(used)].sort()) {
    const [folder] = PACKAGE.exec(path);
    byFolder.set(folder, [...(byFolder.get(folder) ?? []), path]);
  }
  return byFolder;
}

/**
 * esbuild cannot be told what goes in a chunk: it groups files by the entry points that reach them.
 * One throwaway entry point for each library therefore keeps its code apart from ours.
 */
export function libraryEntries(metafile, root) {
  const entryPoints = {};
  const outputs = {};
  for (const [folder, paths] of usedFiles(metafile)) {
    const name = `library/${PACKAGE.exec(folder)[1]}`;
    entryPoints[name] = `library:${name}.js`;
    outputs[`${name}.js`] = paths
      .filter((path) => /\.[cm]?js$/.test(path))
      .map((path, index) => `export * as file${index} from ${JSON.stringify(`./${path}`)};`)
      .join("\n");
  }
  const plugin = {
    name: "library-entries",
    setup(build) {
      build.onResolve({ filter: /^library:/ }, ({ path }) => ({
        path: path.slice("library:".length),
        namespace: "library",
      }));
      build.onLoad({ filter: /./, namespace: "library" }, ({ path }) => ({
        contents: outputs[path],
        resolveDir: root,
      }));
    },
  };
  return { entryPoints, outputs, plugin };
}

export function licenceText(metafile, root) {
  const sections = [...usedFiles(metafile).keys()].map((folder) => {
    const read = (name) => readFileSync(join(root, folder, name), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} is bundled but has no licence file`);
    return `${name} ${version} (${license})\n\n${read(file).trim()}\n`;
  });
  return ["Headwater's front end bundles these libraries.\n", ...sections].join(
    `\n${"-".repeat(80)}\n`,
  );
}
