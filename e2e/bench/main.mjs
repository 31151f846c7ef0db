// make bench                     Ambit and pi-web side by side, as a table of ratios
// make bench ARGS="wide"         Ambit alone, at ten times the usual sizes
// make bench ARGS="stream tools" only those workloads
// AMBIT_BIN names another binary, BENCH_TREE a folder to search, and BENCH_JSON a file for every figure.
// Needs Linux and iproute2.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium } from "@playwright/test";
import { startModel } from "../model.mjs";
import { chromiumPath } from "../support/chromium.mjs";
import fileWorkloads from "./file-workloads.mjs";
import pageWorkloads from "./page-workloads.mjs";
import serverWorkloads from "./server-workloads.mjs";
import shellWorkloads from "./shell-workloads.mjs";
import { Server } from "./support.mjs";
import { ratioTable } from "./table.mjs";
import wideWorkloads from "./wide-workloads.mjs";

const compared = { ...serverWorkloads, ...pageWorkloads };
const wide = { ...wideWorkloads, ...fileWorkloads, ...shellWorkloads };
const workloads = { ...compared, ...wide };
const asked = process.argv.slice(2).flatMap((name) => (name === "wide" ? Object.keys(wide) : name));
const chosen = asked.length ? asked : Object.keys(compared);
const unknown = chosen.filter((name) => !Object.hasOwn(workloads, name));
if (unknown.length) throw new Error(`unknown workload ${unknown}; choose from wide ${Object.keys(workloads).join(" ")}`);
const withPeer = chosen.some((name) => name in compared);

/** Installs pi-web into a cache, and says where it is. */
function installPiWeb() {
  const folder = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache"), "ambit-bench/piweb");
  if (!fs.existsSync(path.join(folder, "node_modules"))) {
    execFileSync("npm", ["install", "--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts", "@agegr/pi-web@0.9.3"], { stdio: ["ignore", 2, 2] });
  }
  return { PIWEB_DIR: folder };
}

// Everything after the install runs in a network namespace that has only loopback.
if (!process.env.BENCH_ISOLATED) {
  const AMBIT_BIN = path.join(import.meta.dirname, "../../target/release/ambit");
  const env = { AMBIT_BIN, ...(withPeer && installPiWeb()), ...process.env, BENCH_ISOLATED: "1" };
  const inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", process.execPath, ...process.argv.slice(1)];
  process.exit(spawnSync("unshare", [process.getuid() ? "-rn" : "-n", ...inside], { stdio: "inherit", env }).status ?? 1);
}

let server;
process.on("exit", () => server?.kill());
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** Runs one workload on a fresh server, home, model and browser. */
async function measure(product, name) {
  const model = await startModel();
  const { default: adapter } = await import(`./${product}.mjs`);
  server = new Server(adapter, fs.mkdtempSync(path.join(os.tmpdir(), `bench-${product}-`)), model.url);
  let launched;
  const args = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = () => (launched ??= chromium.launch({ executablePath: chromiumPath(), args }));
  const result = await workloads[name](server, model, browser).catch((error) => ({ error: error.message }));
  console.error(product, name, JSON.stringify(result));
  await (await launched)?.close();
  server.close();
  model.close();
  fs.rmSync(server.dir, { recursive: true, force: true, maxRetries: 5 });
  return result;
}

const results = { ambit: {}, piweb: {} };
for (const name of chosen) {
  for (const product of name in compared ? ["ambit", "piweb"] : ["ambit"]) results[product][name] = await measure(product, name);
}
if (withPeer) console.log(ratioTable(results));
console.log(`\n${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${Math.round(os.totalmem() / 2 ** 30)} GiB`);
if (process.env.BENCH_JSON) fs.writeFileSync(process.env.BENCH_JSON, JSON.stringify(results, null, 2));
process.exit(Object.values(results).flatMap(Object.values).some((result) => result.error) ? 1 : 0);
