// Bundles src/ into static/headwater/, or into the folder given. Equal input gives equal bytes.
import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { libraryEntries, licenceText } from "./libraries.mjs";
import { publish } from "./publish.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = resolve(root, process.argv[2] ?? "static/headwater");

const common = {
  absWorkingDir: root,
  outdir,
  bundle: true,
  minify: true,
  write: false,
  // Chunk names are hashed from the paths of their inputs, so a linked node_modules must not show.
  preserveSymlinks: true,
  legalComments: "none",
  target: ["chrome111", "firefox115", "safari16.4"],
};

const app = {
  ...common,
  entryPoints: { app: "src/main.tsx", export: "src/export/main.tsx" },
  format: "esm",
  splitting: true,
  metafile: true,
  chunkNames: "chunks/[name]-[hash]",
  assetNames: "assets/[name]-[hash]",
  loader: { ".woff2": "file", ".svg": "file" },
};

const { metafile } = await build(app);
const libraries = libraryEntries(metafile, root);
const bundled = await build({
  ...app,
  entryPoints: { ...app.entryPoints, ...libraries.entryPoints },
  plugins: [libraries.plugin],
});
const standalone = await build({
  ...common,
  entryPoints: {
    theme: "src/firstPaint.ts",
    reference: "src/reference/main.ts",
    unpack: "src/export/unpack.ts",
    logo: "src/logo.svg",
  },
  loader: { ".svg": "copy" },
});

// app.css already holds the styles of lazily loaded code.
const isUnused = (name) => name in libraries.outputs || /^(chunks\/.*|export)\.css$/.test(name);

/** An exported file packs the pages' own chunks: these, each after those that it may import. */
function modulesOf(path, found = new Set()) {
  const { imports } = bundled.metafile.outputs[path];
  const modules = imports.filter(({ kind }) =>
    ["import-statement", "dynamic-import"].includes(kind),
  );
  for (const other of modules) modulesOf(other.path, found);
  return found.add(relative(outdir, resolve(root, path)).replaceAll("\\", "/"));
}
const exported = modulesOf(relative(root, resolve(outdir, "export.js")).replaceAll("\\", "/"));

const files = [...bundled.outputFiles, ...standalone.outputFiles]
  .map((file) => [relative(outdir, file.path).replaceAll("\\", "/"), file.contents])
  .filter(([name]) => !isUnused(name));

await publish(
  outdir,
  new Map([
    ...files,
    ["export-modules.json", JSON.stringify([...exported])],
    ["LICENSES.txt", licenceText(metafile, root)],
  ]),
);
