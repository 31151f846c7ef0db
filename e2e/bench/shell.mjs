// What a sandboxed `true` costs. Usage: AMBIT_BIN=target/release/ambit node e2e/bench/shell.mjs
// Each figure is a whole turn of the preset tester, from the prompt's request to the session being idle again, so it
// overstates the sandbox by what the first row shows.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { Ambit } from "../support/ambit.mjs";

const RUNS = 31;

/** A git checkout with ten files to a folder, and a secret and a protected folder in each of `guarded` packages. */
function checkout(ambit, name, files, guarded) {
  for (let i = 0; i < files; i++) ambit.write(`${name}/p${Math.floor(i / 1000)}/m${Math.floor(i / 10)}/f${i}.js`, "");
  for (let i = 0; i < guarded; i++) {
    for (const file of [".env", ".vscode/settings.json"]) ambit.write(`${name}/p${i}/${file}`, "");
  }
  const cwd = path.join(ambit.cwd, name);
  execFileSync("git", ["init", "-q"], { cwd });
  execFileSync("git", ["add", "-A"], { cwd });
  return cwd;
}

async function measure(ambit, cwd, toolNames) {
  const id = await ambit.session({ cwd, toolNames });
  const headers = { authorization: `Bearer ${ambit.token}` };
  const { body } = await fetch(`${ambit.url}/api/agent/${id}/events`, { headers });
  const events = body.pipeThrough(new TextDecoderStream()).getReader();
  const times = [];
  for (let run = 0; run <= RUNS; run++) {
    const start = performance.now();
    await ambit.api(`agent/${id}/prompt`, { message: "run true" });
    for (let seen = ""; !seen.includes('{"type":"status","status":"idle"}'); ) seen += (await events.read()).value;
    times.push(Number((performance.now() - start).toFixed(1)));
  }
  await events.cancel();
  const { commands } = await ambit.api(`agent/${id}/receipt`);
  const sandboxed = commands.filter(({ access, exitCode }) => access === "sandboxed" && exitCode === 0);
  assert.equal(sandboxed.length, toolNames.length ? times.length : 0);
  const later = times.slice(1).sort((a, b) => a - b);
  return { "first ms": times[0], "median ms": later[RUNS >> 1], "worst ms": later.at(-1) };
}

const ambit = new Ambit({});
try {
  await ambit.start();
  const { sandbox } = await ambit.api("tools");
  assert(sandbox.available, sandbox.detail);
  const [small, large] = [checkout(ambit, "small", 10, 1), checkout(ambit, "large", 50_000, 10)];
  console.table({
    "the turn alone, bash refused": await measure(ambit, small, []),
    "true, 10 files": await measure(ambit, small, ["*"]),
    "true, 50,000 files": await measure(ambit, large, ["*"]),
  });
} finally {
  await ambit.dispose();
}
