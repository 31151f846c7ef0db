// Work that both products do in Chromium.
import { setTimeout as sleep } from "node:timers/promises";
import { END, medians, repeat, script, seedLong, warmUp } from "./steps.mjs";
import { must, round, since, until } from "./support.mjs";

/** A page with an empty cache, and meters for its network bytes and its main thread. */
async function meteredPage(browser) {
  const page = await (await browser.newContext({ viewport: { width: 1280, height: 800 }, serviceWorkers: "block" })).newPage();
  const cdp = await page.context().newCDPSession(page);
  let bytes = 0;
  cdp.on("Network.loadingFinished", (event) => (bytes += event.encodedDataLength));
  await cdp.send("Network.enable");
  await cdp.send("Performance.enable");
  const metrics = async () => Object.fromEntries((await cdp.send("Performance.getMetrics")).metrics.map((m) => [m.name, m.value]));
  return { page, cdp, metrics, bytes: () => bytes };
}

const visit = (page, server, id, timeout = 60_000) => page.goto(server.url + server.adapter.pageRoute(server, id), { waitUntil: "commit", timeout });
const shows = (page, text, timeout, polling = 50) =>
  page.waitForFunction((wanted) => document.body?.textContent.includes(wanted), text, { timeout, polling }).then(() => true, () => false);

/** Resolves once the composer holds `text`. */
function type(page, text) {
  const focus = (selector) => {
    const element = document.querySelector(selector);
    element?.focus();
    return element && document.activeElement === element;
  };
  return must("composer takes input", async () => {
    await page.waitForFunction(focus, "textarea", { timeout: 90_000, polling: 10 });
    await page.keyboard.insertText(text);
    return page.evaluate((wanted) => (document.activeElement.value ?? document.activeElement.textContent).includes(wanted), text);
  }, 90_000);
}

export default {
  async pageLoad(server, _model, browser) {
    const id = await warmUp(server);
    const load = async (throttled) => {
      const { page, cdp, bytes, metrics } = await meteredPage(await browser());
      if (throttled) {
        await cdp.send("Network.emulateNetworkConditions", { offline: false, latency: 0, downloadThroughput: 1.25e6, uploadThroughput: 1.25e6 });
        await cdp.send("Emulation.setCPUThrottlingRate", { rate: 4 });
      }
      const start = performance.now();
      await visit(page, server, id);
      await type(page, "x");
      const result = { composerMs: since(start), bytesAtComposer: bytes(), mainThreadCpuMs: round((await metrics()).ThreadTime * 1000) };
      await sleep(1500);
      result.bytesSettled = bytes();
      await page.context().close();
      return result;
    };
    await load(false); // Warms the server's routes and the browser process.
    return { unthrottled: medians(await repeat(3, () => load(false))), throttled: medians(await repeat(3, () => load(true))) };
  },

  async pageStream(server, model, browser, chunks = { stream: 5000, everyMs: 2 }) {
    const id = await warmUp(server);
    const { page, metrics } = await meteredPage(await browser());
    await visit(page, server, id);
    await shows(page, "WARMED", 60_000);
    await sleep(2000);
    await type(page, script(chunks));
    await page.evaluate(() => {
      const seen = (window.benchSeen = { longTasks: [], gaps: [] });
      new PerformanceObserver((list) => seen.longTasks.push(...list.getEntries().map((e) => e.duration))).observe({ type: "longtask" });
      let last = performance.now();
      requestAnimationFrame(function frame() {
        seen.gaps.push(performance.now() - last);
        last = performance.now();
        if (seen.gaps.length < 20_000) requestAnimationFrame(frame);
      });
    });
    const [before, seen, start] = [await metrics(), model.requests.length, performance.now()];
    await page.keyboard.press("Enter");
    const serverDone = must("model request", () => model.requests[seen], 30_000)
      .then(() => until(async () => !(await server.adapter.running(server)).includes(id), 180_000, 250))
      .then(() => since(start), () => null);
    const finished = await shows(page, END, 180_000, 250);
    const wallMs = since(start);
    await sleep(1000); // The final render belongs to the reply too.
    const after = await metrics();
    const { longTasks, gaps } = await page.evaluate(() => window.benchSeen);
    return {
      finished,
      wallMs,
      serverDoneMs: await serverDone,
      taskMs: round((after.TaskDuration - before.TaskDuration) * 1000),
      mainThreadCpuMs: round((after.ThreadTime - before.ThreadTime) * 1000),
      longTasks: longTasks.length,
      longTaskMs: round(longTasks.reduce((a, b) => a + b, 0)),
      worstFrameGapMs: round(Math.max(...gaps)),
      framesPerSecond: round(gaps.length / (gaps.reduce((a, b) => a + b, 0) / 1000), 1),
      jsHeapMiB: round(after.JSHeapUsedSize / 2 ** 20, 1),
    };
  },

  async pageLong(server, _model, browser, length = 5000) {
    const id = seedLong(server, length);
    await warmUp(server);
    const [first, ...rest] = await repeat(10, async () => {
      const { page, metrics } = await meteredPage(await browser());
      const start = performance.now();
      await visit(page, server, id);
      const result = { shown: await shows(page, "THE-LAST-ONE", 60_000), wallMs: since(start), mainThreadCpuMs: round((await metrics()).ThreadTime * 1000) };
      await page.context().close();
      return result;
    });
    return { first, warmServerMedian: medians(rest) };
  },
};
