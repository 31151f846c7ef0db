// What a sandboxed `true` costs. Each figure is a whole turn with the scripted model, so it overstates the sandbox by
// what the same turn costs when `bash` is refused.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { repeat, script, turn, warmUp } from "./steps.mjs";
import { median, range } from "./support.mjs";

const RUNS = 32;

/** A git checkout with ten files to a folder, and a secret and a protected folder in each of `guarded` packages. */
function checkout(cwd, files, guarded) {
  const sources = range(files).map((i) => `p${Math.floor(i / 1000)}/m${Math.floor(i / 10)}/f${i}.js`);
  for (const file of [...sources, ...range(guarded).flatMap((i) => [`p${i}/.env`, `p${i}/.vscode/settings.json`])]) {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(cwd, file), "");
  }
  execFileSync("sh", ["-c", "git init -q && git add -A"], { cwd });
  return cwd;
}

async function measure(server, cwd, toolNames) {
  const { sessionId } = await server.json("/api/agent/new", { cwd, toolNames });
  const [first, ...later] = await repeat(RUNS, async () => (await turn(server, sessionId, script({ call: "bash", args: { command: "true" } }))).wallMs);
  const { commands } = await server.json(`/api/agent/${sessionId}/receipt`);
  assert.equal(commands.filter(({ access, exitCode }) => access === "sandboxed" && exitCode === 0).length, toolNames.includes("*") ? RUNS : 0);
  return { firstMs: first, medianMs: median(later), worstMs: Math.max(...later) };
}

export default {
  async sandbox(server) {
    await warmUp(server);
    const { sandbox } = await server.json("/api/tools");
    assert(sandbox.available, sandbox.detail);
    const [small, large] = [checkout(path.join(server.cwd, "small"), 10, 1), checkout(path.join(server.cwd, "large"), 50_000, 10)];
    return { refused: await measure(server, small, ["readFile"]), 10: await measure(server, small, ["*"]), 50_000: await measure(server, large, ["*"]) };
  },
};
