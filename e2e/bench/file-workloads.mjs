// The file tools and project views on large inputs. Needs rg and git, and 3 GB of scratch space.
// A tool's figure is a whole turn with the scripted model, so it overstates the tool by what a tiny read costs.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { repeat, script, turn, warmUp } from "./steps.mjs";
import { median, range, round, since } from "./support.mjs";

const RUNS = 7;
/** Longer than the server keeps a completion index. */
const IDLE_MS = 25_000;
const tree = process.env.BENCH_TREE ?? path.join(process.env.CARGO_HOME ?? path.join(os.homedir(), ".cargo"), "registry/src");
const typical = async (work) => median(await repeat(RUNS, work));

/** Times one call, whose result has to match `expected`. */
async function timeTool(server, model, cwd, call, args, expected) {
  const { sessionId } = await server.json("/api/agent/new", { cwd });
  const { wallMs } = await turn(server, sessionId, script({ call, args }));
  assert.match(model.requests.at(-1).messages.at(-1).content, expected);
  return wallMs;
}

async function timeView(server, route, query, check) {
  const start = performance.now();
  const answer = await server.json(`/api/project/${route}?${new URLSearchParams(query)}`);
  assert(check(answer), `${route}: ${JSON.stringify(answer).slice(0, 200)}`);
  return since(start);
}

/** The flags make rg look at the same files as searchFiles. */
function ripgrep(pattern) {
  const start = performance.now();
  const flags = ["--line-number", "--hidden", "--no-require-git", "--no-ignore-dot", "--no-config"];
  const { status } = spawnSync("rg", [...flags, pattern, "."], { cwd: tree, stdio: "pipe", maxBuffer: Infinity });
  assert(status === 0 || status === 1, "rg is installed and takes the pattern");
  return since(start);
}

/** No pattern fills the output, so both programs search every file. They take turns, to share the machine's noise. */
async function searchAgainstRipgrep(server, model) {
  await warmUp(server);
  const rows = {};
  for (const pattern of ["no_such_needle_anywhere", "(?i)fn floor_char_bound", String.raw`impl<\w+> \w+ for Rev<`, String.raw`\b[A-Z]{9}\d{7}[a-z]{3}\b`]) {
    const whole = /^(?![^]*There are more matches)/;
    const runs = await repeat(RUNS, async () => [ripgrep(pattern), await timeTool(server, model, tree, "searchFiles", { pattern }, whole)]);
    const [rgMs, ambitMs] = [0, 1].map((column) => median(runs.map((run) => run[column])));
    rows[pattern] = { rgMs, ambitMs, ratio: round(ambitMs / rgMs, 2) };
  }
  return rows;
}

function makeFiles(cwd, count, folderOf) {
  for (const i of range(count)) {
    fs.mkdirSync(path.join(cwd, folderOf(i)), { recursive: true });
    fs.writeFileSync(path.join(cwd, folderOf(i), `component_${i}.ts`), "");
  }
  return cwd;
}

function makeLog(file, bytes) {
  const block = Buffer.from("2025-01-01T00:00:00Z INFO a request was served in a few milliseconds\n".repeat(100_000));
  for (let size = 0; size < bytes; size += block.length) fs.appendFileSync(file, block);
  fs.appendFileSync(file, "the last line\n");
}

async function manyFiles(server, model) {
  await warmUp(server);
  const [tool, view] = [timeTool.bind(null, server, model), timeView.bind(null, server)];
  const cwd = makeFiles(path.join(server.cwd, "nested"), 200_000, (i) => `package${Math.floor(i / 2000)}/src/module${Math.floor(i / 20)}`);
  const flat = makeFiles(path.join(server.cwd, "flat"), 200_000, () => "");
  execFileSync("sh", ["-c", "git init -q && git add -A && git -c user.name=a -c user.email=a@a.invalid commit -qm all"], { cwd });
  fs.writeFileSync(path.join(cwd, "changed.txt"), "new\n");
  makeLog(path.join(server.cwd, "big.log"), 2 ** 31);
  const complete = () => view("complete", { cwd, q: "mod77comp1543" }, ({ paths }) => paths[0].endsWith("module77/component_1543.ts"));
  const rows = {};
  for (const [name, work] of Object.entries({
    "a turn that reads a tiny file": () => typical(() => tool(cwd, "readFile", { path: "changed.txt" }, /new/)),
    "readFile, last 100 lines of 2 GB": () => typical(() => tool(server.cwd, "readFile", { path: "big.log", offset: -100 }, /last line\n$/)),
    "listFiles, 200,000 files": () => typical(() => tool(cwd, "listFiles", {}, /package99\//)),
    "listFiles, a glob for one of them": () => typical(() => tool(cwd, "listFiles", { glob: "*_199999.ts" }, /^package99/)),
    "listFiles, 200,000 in one folder": () => typical(() => tool(flat, "listFiles", {}, /^component_0/)),
    "tree, top of 200,000 files": () => typical(() => view("tree", { cwd }, ({ entries }) => entries.length === 101)),
    "tree, 200,000 in one folder": () => typical(() => view("tree", { cwd: flat }, ({ more }) => more)),
    "completion, 200,000 files, first key": complete,
    "completion, later keys": () => typical(complete),
    "git changes, 200,000 files": () => typical(() => view("changes", { cwd }, ({ files }) => files.length === 1)),
    "idle afterwards": () => sleep(IDLE_MS, IDLE_MS),
  })) {
    rows[name] = { ms: await work(), memoryMiB: server.memoryMiB() };
  }
  return rows;
}

export default { search: searchAgainstRipgrep, manyFiles };
