// Work that both products do through their APIs.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SEED_EPOCH, conversation, lastReply, medians, repeat, script, streamedText, turn, warmUp } from "./steps.mjs";
import { must, range, round, since, until } from "./support.mjs";

export default {
  // Start-up, idle memory, install size.
  async start(server) {
    const [firstRun, ...restarts] = await repeat(4, async () => {
      const rootMs = await server.restart();
      await server.adapter.list(server);
      return { rootMs, listMs: since(server.startedAt), cpuMs: server.cpuMs() };
    });
    await sleep(10_000);
    const installMiB = round(parseInt(execFileSync("du", ["-sk", server.adapter.installPath], { encoding: "utf8" })) / 1024, 1);
    return { firstRun, restartMedian: medians(restarts), idlePssMiB: server.memoryMiB(), idleRssMiB: server.memoryMiB("Rss"), installMiB };
  },

  // From the request for a new session to the model receiving its prompt.
  async create(server, model) {
    await server.start();
    await server.adapter.list(server);
    await server.quiet();
    const [first, ...warm] = await repeat(16, async () => {
      const [seen, cpu, start] = [model.requests.length, server.cpuMs(), performance.now()];
      const id = await server.adapter.createAndPrompt(server, "hello");
      const { at } = await must("model request", () => model.requests[seen], 60_000, 2);
      await must("idle", async () => !(await server.adapter.running(server)).includes(id), 60_000, 100);
      return { toModelMs: round(at - start, 1), wholeTurnCpuMs: server.cpuMs() - cpu };
    });
    return { first, warmMedian: medians(warm), modelRequestBytes: JSON.stringify(model.requests[0]).length, pssMiB: server.memoryMiB() };
  },

  // Server cost of streaming, of tool round trips, and of many sessions at once.
  async stream(server) {
    await warmUp(server);
    const runs = await repeat(3, async () => {
      const id = await server.adapter.create(server);
      await server.quiet();
      const result = await turn(server, id, script({ stream: 20_000 }), 80_000);
      return { ...result, intact: (await lastReply(server, id))?.text.trim() === streamedText(20_000).trim() };
    });
    return { ...medians(runs), cpuMsRuns: runs.map((run) => run.cpuMs), intact: runs.every((run) => run.intact), replyBytes: streamedText(20_000).length };
  },

  async tools(server, model) {
    const files = range(50).map((i) => path.join(server.cwd, `file${i}.txt`));
    files.forEach((file, i) => fs.writeFileSync(file, `content of file ${i}\n`.repeat(50)));
    await warmUp(server);
    const runs = await repeat(3, async () => {
      const id = await server.adapter.create(server);
      await server.quiet();
      const result = await turn(server, id, script(...files.map((file) => server.adapter.readStep(path.basename(file)))), 80_000);
      const answers = model.requests.at(-1).messages.filter((m) => m.role === "tool" && JSON.stringify(m.content).includes("content of file"));
      return { ...result, filesRead: answers.length };
    });
    return { ...medians(runs), cpuMsRuns: runs.map((run) => run.cpuMs) };
  },

  async concurrent(server, model) {
    await warmUp(server);
    let [ids, peakPssMiB] = [[], 0];
    const sampler = setInterval(() => (peakPssMiB = Math.max(peakPssMiB, server.memoryMiB())), 250).unref();
    const result = await server.measure(async () => {
      const [seen, start] = [model.requests.length, performance.now()];
      ids = await Promise.all(range(50).map(() => server.adapter.createAndPrompt(server, script({ stream: 500, everyMs: 10 }))));
      const lastStarted = await must("50 model requests", () => model.requests[seen + 49], 120_000);
      await until(async () => (await server.adapter.running(server)).length === 0, 120_000, 250);
      return { lastToModelMs: round(lastStarted.at - start) };
    }).finally(() => clearInterval(sampler));
    const replies = await repeat(50, (i) => lastReply(server, ids[i]));
    return { ...result, peakPssMiB, completeOf50: replies.filter((reply) => reply?.text.trim() === streamedText(500).trim()).length };
  },

  // A large history. "Cold" is a new process; the kernel's page cache is warm.
  async history(server) {
    const ids = range(2000).map((i) => server.adapter.seed(server, conversation(40, `needle${i}x`), SEED_EPOCH + i * 60_000));
    const list = () => server.measure(async () => ({ sessions: (await server.adapter.list(server)).length, wireBytes: server.lastWireBytes }));
    const search = (i) => server.measure(async () => ({ found: (await server.adapter.search(server, `needle${i}x`)).includes(ids[i]) }));
    const result = {};
    await server.start();
    await server.quiet();
    if (server.adapter.quickList) {
      result.coldQuickList = await server.measure(async () => ({ sessions: (await server.adapter.quickList(server)).length }));
      await server.restart();
      await server.quiet();
    }
    Object.assign(result, { coldList: await list(), warmList: medians(await repeat(7, list)) });
    if (server.adapter.search) result.search = { newest: await search(1999), "500thNewest": await search(1500), "501stNewest": await search(1499), oldest: await search(0) };
    await turn(server, await server.adapter.create(server), "hello");
    Object.assign(result, { listAfterATurn: await list(), pssMiB: server.memoryMiB() });
    await server.restart();
    await server.quiet();
    return { ...result, listAfterRestart: await list() };
  },
};
