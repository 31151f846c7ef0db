// Ambit alone, at a usual size and at ten times that: time and memory should grow no faster than the job.
import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pageWorkloads from "./page-workloads.mjs";
import { SEED_EPOCH, conversation, lastReply, repeat, script, seedLong, streamedText, turn, warmUp } from "./steps.mjs";
import { must, range, round, since } from "./support.mjs";

/** Runs `work` at each size, and adds the peak memory and what is left of it after a rest. */
async function atSizes(server, sizes, work) {
  const results = {};
  for (const size of sizes) {
    let peakMiB = 0;
    const sampler = setInterval(() => (peakMiB = Math.max(peakMiB, server.memoryMiB())), 100);
    const result = await work(size).finally(() => clearInterval(sampler));
    results[size] = { ...result, peakMiB: Math.max(peakMiB, server.memoryMiB()) };
  }
  await sleep(15_000);
  return { ...results, restedMiB: server.memoryMiB() };
}

async function ms(work) {
  const start = performance.now();
  await work();
  return since(start);
}

/** Starts the server, which first imports what was seeded, and gives the time of the import. */
const importSeeded = async (server) => round((await ms(() => server.restart())) - 200);

/** A listener that connects and never reads. */
const stall = (server, id) =>
  new Promise((resolve) => http.get(server.url + server.adapter.eventsRoute(id), { headers: server.adapter.headers(), agent: false }, resolve).on("error", () => {}));

export default {
  async manyStreams(server) {
    await warmUp(server);
    return atSizes(server, [100, 1000], async (count) => {
      let [ids, stalled] = [];
      const result = await server.measure(async () => {
        ids = await Promise.all(range(count).map(() => server.adapter.createAndPrompt(server, script({ stream: 500, everyMs: 20 }))));
        stalled = await stall(server, ids[0]);
        const idle = async () => (await server.json("/api/sessions?limit=5000")).sessions.every((row) => row.status === "idle");
        await must("every reply", idle, 240_000, 500);
      });
      stalled.destroy();
      for (const id of ids) assert.equal((await lastReply(server, id)).text, streamedText(500));
      return result;
    });
  },

  async longReply(server) {
    await warmUp(server);
    return atSizes(server, [20_000, 200_000], async (chunks) => {
      const id = await server.adapter.create(server);
      const stalled = await stall(server, id);
      const { wallMs, cpuMs } = await turn(server, id, script({ stream: chunks }));
      stalled.destroy();
      assert.equal((await lastReply(server, id)).text, streamedText(chunks));
      return { wallMs, cpuMs };
    });
  },

  async manyCalls(server) {
    await warmUp(server);
    return atSizes(server, [50, 500], async (count) => {
      const files = range(count).map((i) => `file${count}-${i}.txt`);
      for (const file of files) fs.writeFileSync(path.join(server.cwd, file), `old ${file}\n${"a line of text\n".repeat(60)}`);
      const id = await server.adapter.create(server);
      const reads = await turn(server, await server.adapter.create(server), script(...files.map(server.adapter.readStep)));
      const calls = files.map((file) => ({ call: "editFile", args: { path: file, oldText: "old", newText: "new" } }));
      const edits = await turn(server, id, script({ calls }));
      const receiptMs = await ms(async () => assert.equal((await server.json(`/api/agent/${id}/receipt`)).filesChanged.length, count));
      const undoMs = await ms(async () => assert.equal((await server.json(`/api/agent/${id}/undo`, {})).restored.length, count));
      return { readsOneByOneCpuMs: reads.cpuMs, editsAtOnceMs: edits.wallMs, receiptMs, undoMs };
    });
  },

  async manySessions(server) {
    let stored = 0;
    return atSizes(server, [2000, 20_000], async (count) => {
      for (; stored < count; stored++) server.adapter.seed(server, conversation(40, `needle${stored}x`), SEED_EPOCH + stored * 60_000);
      const importMs = await importSeeded(server);
      const list = (query) => ms(async () => assert((await server.json(`/api/sessions?${query}`)).sessions.length));
      return { importMs, listMs: await list("limit=100"), rareWordMs: await list("q=needle0x"), commonWordMs: await list("q=function") };
    });
  },

  async longSession(server) {
    return atSizes(server, [5000, 50_000], async (length) => {
      const id = seedLong(server, length);
      const result = { importMs: await importSeeded(server) };
      for (const route of ["entries", "receipt", "export?format=json", "export?format=markdown", "export?format=html"]) {
        result[`${route.split("=").at(-1)}Ms`] = await ms(async () => assert.equal((await server.request(`/api/agent/${id}/${route}`)).status, 200));
      }
      result.forkMs = await ms(() => server.json(`/api/agent/${id}/fork`, {}));
      return { ...result, nextTurnCpuMs: (await turn(server, id, "hello")).cpuMs };
    });
  },

  async longPage(server, model, browser) {
    const { warmServerMedian } = await pageWorkloads.pageLong(server, model, browser, 50_000);
    const code = (lines) => ({ pieces: { first: "```rust\n", each: "let value = compute(1, \"two\");\n", times: lines, last: "```\n\nEND-OF-STREAM" } });
    const replies = [{ stream: 20_000 }, { stream: 200_000 }, code(1000), code(10_000)];
    const streams = await repeat(replies.length, async (i) => {
      server.kill();
      await sleep(200); // Until its lock on the data folder is free.
      const { finished, wallMs, mainThreadCpuMs, longTasks, worstFrameGapMs } = await pageWorkloads.pageStream(server, model, browser, replies[i]);
      return { finished, wallMs, mainThreadCpuMs, longTasks, worstFrameGapMs };
    });
    return { opens50000Messages: warmServerMedian, chunks: { 20000: streams[0], 200000: streams[1] }, codeLines: { 1000: streams[2], 10000: streams[3] } };
  },
};
