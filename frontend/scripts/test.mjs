// Node 20's test runner takes no glob, so the files are listed here.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

const named = process.argv.slice(2);
const all = readdirSync("tests", { recursive: true })
  .filter((name) => name.endsWith(".test.ts"))
  .map((name) => join("tests", name))
  .sort();

const files = named.length > 0 ? named : all;
const { status } = spawnSync(process.execPath, ["--import", "tsx", "--test", ...files], {
  stdio: "inherit",
});
process.exit(status ?? 1);
