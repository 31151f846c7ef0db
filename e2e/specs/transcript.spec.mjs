import { button, command, expect, expectAccessible, script, send, sessionId, test, transcript } from "../fixtures.mjs";
import { longSession } from "../support/history.mjs";

const numbers = async (page, pattern) => [...(await transcript(page).textContent()).matchAll(pattern)].map((match) => Number(match[1]));
const words = (page) => numbers(page, /word(\d+)/g);
const expectedWords = (chunks) => Array.from({ length: chunks }, (_, i) => i).filter((i) => i % 120 > 0 && (i % 120 < 60 || (i % 120 > 80 && i % 120 <= 100)));
const below = (page) => transcript(page).evaluate((port) => port.scrollHeight - port.clientHeight - port.scrollTop);

test("W2: the line being read stays put while the reply streams and when it ends", async ({ ambit, page }) => {
  await ambit.open(page);
  await send(page, script({ stream: 100_000, everyMs: 5 }));
  await expect(transcript(page)).toContainText("Section 3");
  await expect.poll(() => below(page)).toBeLessThan(2);

  await transcript(page).evaluate((port) => port.scrollBy(0, -900));
  await expect(button(page, "Latest")).toBeVisible();
  const heading = await transcript(page).evaluateHandle((port) => [...port.querySelectorAll("h2")].findLast((h) => h.getBoundingClientRect().top < 600));
  const top = () => heading.evaluate((element) => element.isConnected && Math.round(element.getBoundingClientRect().top));
  const [before, seen] = [await top(), (await words(page)).length];
  await expect.poll(async () => (await words(page)).length).toBeGreaterThan(seen + 200);
  expect(await top()).toBe(before);
  await ambit.api(`agent/${sessionId(page)}/abort`, {});
  await expect(button(page, "Continue")).toBeAttached();
  expect(await top()).toBe(before);

  await button(page, "Latest").click();
  await expect(button(page, "Continue")).toBeInViewport();
});

test("the reader stays at the end when the window or a panel changes the width", async ({ ambit, page }) => {
  await send(await ambit.open(page), script({ stream: 400 }));
  await expect(button(page, "Copy reply")).toBeAttached();
  // On a phone the panel takes the transcript's place, so that step has a second half.
  for (const changes of [[390], ["panel", 1280], ["panel"], [600], [1280]]) {
    for (const change of changes) await (change === "panel" ? command(page, "Project files") : page.setViewportSize({ width: change, height: 800 }));
    await expect.poll(() => below(page)).toBeLessThan(2);
  }
  await expect(button(page, "Latest")).toBeHidden();
});

test("a command's output shows as it comes, without a terminal's codes, until it is stopped", async ({ ambit, page }) => {
  const args = { command: "printf '10%%\\r\\033[32mbuilt\\033[0m\\n'; sleep 100", access: "host" };
  await ambit.open(page, `/s/${await ambit.session({ toolNames: ["*"], message: script({ call: "bash", args }) })}`);
  await button(page, "Allow once").click();
  await expect(transcript(page).locator("pre")).toHaveText("built");
  await expectAccessible(page);
  await page.keyboard.press("Control+.");
  await expect(transcript(page).locator("summary")).toContainText("stopped");
});

test("W5: a socket that drops in mid-reply doubles and loses nothing", async ({ ambit, page }) => {
  let drops = 0;
  await page.routeWebSocket("**/api/socket", (socket) => {
    let deltas = 0;
    socket.connectToServer().onMessage((frame) => {
      if (!frame.includes('"delta"') || drops === 2 || ++deltas < 3) return socket.send(frame);
      if (deltas === 3) drops++;
      socket.close();
    });
  });
  await ambit.open(page);
  await send(page, script({ stream: 600, everyMs: 10 }));
  await expect(button(page, "Copy reply")).toBeAttached();
  expect(drops).toBeGreaterThan(0);
  expect(await words(page)).toEqual(expectedWords(600));
});

test("W4: twenty tabs are all live, and Stop works in each", async ({ ambit, context }) => {
  test.slow();
  const tabs = [];
  for (let i = 0; i < 20; i++) {
    const id = await ambit.session({ message: script({ stream: 10_000, everyMs: 1000 }) });
    tabs.push([id, await ambit.open(await context.newPage(), `/s/${id}`)]);
  }
  for (const [id, tab] of tabs) {
    const { length } = await transcript(tab).textContent();
    await expect.poll(async () => (await transcript(tab).textContent()).length).toBeGreaterThan(length);
    await button(tab, "Stop").click();
    await ambit.until(id, "idle");
  }
});

test("a long session pages both ways in a bounded DOM, and a search jumps into it", async ({ ambit, page }) => {
  await ambit.open(page, `/s/${await longSession(ambit, 5000)}`);
  await expect(transcript(page).getByText("Answer 4999.")).toBeInViewport();
  const held = () => numbers(page, /(?:Question|Answer) (\d+)\./g);

  /** Goes to an edge, and checks that the page which arrives does not move what is there. */
  const turnPage = async (edge) => {
    const before = await held();
    const row = await transcript(page).evaluateHandle((port, up) => {
      port.scrollTop = up ? 0 : port.scrollHeight;
      const element = up ? port.firstElementChild.firstElementChild : port.firstElementChild.lastElementChild;
      return { element, top: element.getBoundingClientRect().top };
    }, edge === 0);
    await expect.poll(async () => (await held()).at(edge)).not.toBe(before.at(edge));
    expect(await row.evaluate(({ element, top }) => Math.abs(element.getBoundingClientRect().top - top))).toBeLessThan(2);
    const after = await held();
    expect(after).toEqual(after.map((_, index) => after[0] + index));
    expect(after.length).toBeLessThanOrEqual(150);
  };
  for (let i = 0; i < 8; i++) await turnPage(0);
  expect((await held()).at(-1)).toBeLessThan(4999);
  for (let i = 0; i < 2; i++) await turnPage(-1);

  await page.getByRole("searchbox", { name: "Search sessions" }).fill("Question 1234.");
  await page.getByRole("link").filter({ has: page.locator("mark") }).click();
  await expect(transcript(page).getByText("Question 1234.")).toBeInViewport();
  await page.reload();
  await expect(transcript(page).getByText("Question 1234.")).toBeInViewport();
  await send(page, "and now?");
  await expect(transcript(page).getByText("done", { exact: true })).toBeInViewport();
});

test("the reader stays at the end through a turn of 500 tool calls", async ({ ambit, page }) => {
  const calls = Array.from({ length: 500 }, (_, index) => ({ call: "readFile", args: { path: `${index}.txt` } }));
  for (const { args } of calls) ambit.write(args.path, "text");
  await ambit.open(page);
  await send(page, script({ stream: 200, calls }));
  await expect(transcript(page).getByText("done", { exact: true })).toBeInViewport({ timeout: 90_000 });
  expect(await transcript(page).getByText("readFile", { exact: true }).count()).toBeLessThanOrEqual(150);
});

test("P12: nothing in a reply, its reasoning, a tool's output or the export loads by itself", async ({ ambit, listen, page }) => {
  let hits = 0;
  const { port } = await listen((_, response) => response.end(String(++hits)));
  const url = `http://127.0.0.1:${port}/x`;
  const bait = `![a](${url}) <img src="${url}"> <script src="${url}"></script> [click](javascript:fetch('${url}')) END`;
  ambit.write("bait.md", bait);
  await ambit.open(page);
  await send(page, script({ call: "readFile", args: { path: "bait.md" } }, { think: bait, say: bait }));
  await expect(button(page, "Copy reply")).toBeAttached();
  await expect(transcript(page).locator("summary")).toHaveCount(2);
  for (const fold of await transcript(page).locator("summary").all()) await fold.click();
  await expect(transcript(page).getByText(/END$/m)).toHaveCount(3);
  const live = 'img, script, a[href^="javascript" i]';
  await expect(transcript(page).locator(live)).toHaveCount(0);

  await button(page, "Export").click();
  const download = page.waitForEvent("download");
  await button(page, /^HTML/).click();
  await (await download).saveAs(`${ambit.home}/export.html`);
  await page.goto(`file://${ambit.home}/export.html`);
  await expect(page.locator("body")).toContainText("END");
  await expect(page.locator(live)).toHaveCount(0);
  expect(hits).toBe(0);
});

test("M7: a wait before the next attempt counts down, and a failure offers Retry", async ({ ambit, page }) => {
  await ambit.open(page);
  await send(page, script({ status: 429, times: 3, then: { say: "recovered" } }));
  await expect(page.getByText(/Trying again in \d+ s/)).toBeVisible();
  await expect(transcript(page).getByText("recovered", { exact: true })).toBeVisible();

  await send(page, script({ status: 401, times: 1, then: { say: "let in" } }));
  await expect(button(page, "Retry")).toBeVisible();
  await expectAccessible(page);
  const retried = page.waitForRequest("**/continue");
  await button(page, "Retry").click();
  expect((await retried).postDataJSON().toolNames).toHaveLength(6);
  await expect(transcript(page).getByText("let in", { exact: true })).toBeVisible();
  await expect(button(page, "Retry")).toBeHidden();
});

test("after a crash the reply so far is there, and can be continued", async ({ ambit, model, page }) => {
  await ambit.open(page);
  await send(page, script({ stream: 10_000, everyMs: 50 }));
  await expect(transcript(page)).toContainText("word55");
  await ambit.stop("SIGKILL");
  await ambit.start();
  await expect(button(page, "Continue")).toBeVisible();
  const kept = await words(page);
  expect([kept[0], kept]).toEqual([1, expectedWords(10_000).slice(0, kept.length)]);
  await button(page, "Continue").click();
  await expect.poll(() => model.requests.length).toBe(2);
});
