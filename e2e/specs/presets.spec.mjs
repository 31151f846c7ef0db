import { button, composer, expect, expectAccessible, picker, script, send, sessionId, test, transcript } from "../fixtures.mjs";
import { everything } from "../support/plugin.mjs";

const READ = ["readFile", "listFiles", "searchFiles"];
const stored = (page, key = "pi-tool-preset") => page.evaluate((name) => localStorage.getItem(name), key);
const offlineReady = (page) => page.evaluate(() => navigator.serviceWorker.ready.then(() => true));
const offered = (model) => (model.requests.at(-1).tools ?? []).map((tool) => tool.function.name).sort();
const write = (content) => script({ call: "writeFile", args: { path: "note.txt", content } });

test("a preset holds from the pick to the disk, across tabs and with the server down", async ({ ambit, context, page }) => {
  await ambit.open(page);
  const second = await ambit.open(await context.newPage());
  await expect(picker(page).getByRole("option")).toHaveText([/^None/, /^Read-only/, /^Default/, /^Full/]);
  await expect(picker(page)).toHaveValue("default");
  expect(await stored(page)).toBeNull();

  await send(page, write("from default"));
  await expect(transcript(page)).toContainText("done");
  expect(ambit.read("note.txt")).toBe("from default");

  await page.getByRole("link", { name: "New chat" }).click();
  await picker(second).selectOption("readOnly");
  expect(await stored(second)).toBe("readOnly");
  await expect(picker(page)).toHaveValue("readOnly");
  const request = page.waitForRequest("**/api/agent/new");
  await send(page, write("from read-only"));
  expect((await request).postDataJSON()).toEqual({ cwd: ambit.cwd, message: expect.any(String), toolNames: READ, requestId: expect.any(String) });
  await expect(transcript(page)).toContainText("tool not allowed: writeFile");
  expect(ambit.read("note.txt")).toBe("from default");

  await offlineReady(page);
  await ambit.stop();
  await page.reload();
  await expect(page.getByRole("status").filter({ hasText: "Offline" })).toBeVisible();
  await page.getByRole("link", { name: "New chat" }).first().click();
  await second.reload();
  await picker(second).selectOption("none");
  await expect(picker(page)).toHaveValue("none");
  const cached = await page.evaluate(async () => (await (await caches.open((await caches.keys())[0])).keys()).map(({ url }) => url));
  expect(cached.filter((url) => url.includes("/api/"))).toEqual([]);
});

test("every stored spelling is read, and none is rewritten", async ({ ambit, page }) => {
  await ambit.open(page);
  for (const [key, value, shown] of [
    ["pi-tool-preset", "PRESET_READ_ONLY", "readOnly"],
    ["tool-preset", "None", "none"],
    ["pi-tool-preset", "everything", "default"],
  ]) {
    await page.evaluate(([name, text]) => {
      localStorage.removeItem("pi-tool-preset");
      localStorage.setItem(name, text);
    }, [key, value]);
    await page.reload();
    await expect(picker(page)).toHaveValue(shown);
    expect(await stored(page, key)).toBe(value);
  }
});

for (const [kind, breakStorage] of Object.entries({
  blocked: () => Object.defineProperty(window, "localStorage", { get: () => { throw new DOMException("no", "SecurityError"); } }),
  full: () => (Storage.prototype.setItem = () => { throw new DOMException("no", "QuotaExceededError"); }),
})) {
  test(`with storage ${kind} the page works from memory, and says so`, async ({ ambit, model, page }) => {
    await page.addInitScript(breakStorage);
    await ambit.open(page);
    await picker(page).selectOption("readOnly");
    await expect(page.getByText("will not be kept")).toBeVisible();
    await send(page, "hello");
    await expect(transcript(page)).toContainText("done");
    expect(offered(model)).toEqual(READ.toSorted());
  });
}

test("P7: a session keeps its tools when the default changes and the server restarts", async ({ ambit, model, page }) => {
  const id = await ambit.session({ toolNames: READ });
  await ambit.open(page);
  await picker(page).selectOption("full");
  await ambit.stop();
  await ambit.start();
  await ambit.open(page, `/s/${id}`);
  await expect(picker(page)).toHaveValue("readOnly");
  await send(page, write("x"));
  await expect(transcript(page)).toContainText("tool not allowed: writeFile");
  expect([offered(model), ambit.read("note.txt")]).toEqual([READ.toSorted(), null]);
});

test("in a session a narrower pick moves the switches, and a wider one offers a fork", async ({ ambit, context, page }) => {
  const id = await ambit.session({ message: "first words" });
  await ambit.open(page, `/s/${id}`);
  const second = await ambit.open(await context.newPage(), `/s/${id}`);
  await expect(picker(page)).toHaveValue("default");
  await picker(page).selectOption("readOnly");
  await expect(picker(second)).toHaveValue("readOnly");

  await button(page, "Tool switches").click();
  await page.getByRole("switch", { name: "searchFiles" }).click();
  await page.getByRole("switch", { name: "listFiles" }).click();
  await page.keyboard.press("Escape");
  await expect(picker(second).locator("option:checked")).toHaveText(/^Custom\W+readFile$/);

  await picker(page).selectOption("full");
  await expect(picker(page)).toHaveValue("custom");
  await expectAccessible(page);
  await button(page, "Continue with Full").click();
  await expect(picker(page)).toHaveValue("full");
  await expect(transcript(page)).toContainText("first words");
  expect(sessionId(page)).not.toBe(id);
  expect((await ambit.api(`agent/${id}`)).activeTools).toEqual(["readFile"]);
  expect(await stored(page)).toBeNull();
});

test("P2: a tab that is cut off runs with no more than it shows", async ({ ambit, model, page }) => {
  const id = await ambit.session();
  const { activeTools } = await ambit.api(`agent/${id}`);
  await ambit.api(`agent/${id}/tools`, { toolNames: READ }, "PUT");
  let [cut, socket] = [false];
  await page.routeWebSocket("**/api/socket", (route) => (cut ? route.close() : (socket = route).connectToServer()));
  await ambit.open(page, `/s/${id}`);
  await expect(picker(page)).toHaveValue("readOnly");

  cut = true;
  await socket.close();
  await ambit.api(`agent/${id}/tools`, { toolNames: activeTools }, "PUT");
  await send(page, write("x"));
  await expect.poll(() => model.requests.length).toBe(2);
  expect([offered(model), ambit.read("note.txt")]).toEqual([READ.toSorted(), null]);
  await expect(picker(page)).toHaveValue("readOnly");
  await expect(page.getByText("its label may be out of date")).toBeVisible();

  cut = false;
  await expect(picker(page)).toHaveValue("default");
  await expect(transcript(page)).toContainText("tool not allowed: writeFile");
});

test("P3: a switch that cannot reach the server says so, and the label stays true", async ({ ambit, model, page }) => {
  await ambit.open(page, `/s/${await ambit.session({ toolNames: READ })}`);
  await expect(picker(page)).toHaveValue("readOnly");
  await ambit.stop();
  await button(page, "Tool switches").click();
  await page.getByRole("switch", { name: "searchFiles" }).click();
  await expect(page.getByRole("alert")).toContainText("The tools were not changed");
  await expect(page.getByRole("switch", { name: "searchFiles" })).toBeChecked();
  await page.keyboard.press("Escape");

  await ambit.start();
  await send(page, "hello");
  await expect(transcript(page)).toContainText("done");
  await expect(picker(page)).toHaveValue("readOnly");
  expect(offered(model)).toEqual(READ.toSorted());
});

test("custom presets and folder defaults sync between tabs, work offline, and send only tool names", async ({ ambit, context, model, page }) => {
  await ambit.open(page);
  const second = await ambit.open(await context.newPage());
  await expect(page.getByRole("button", { name: /project/ }).first()).toBeVisible();
  await offlineReady(page);
  await ambit.stop();
  await page.reload();

  await button(page, "Presets").click();
  await page.getByRole("textbox", { name: "Name" }).fill("Edit, no web");
  await page.getByRole("checkbox", { name: "httpFetch" }).uncheck();
  await button(page, "Save preset").click();
  await button(page, "Use Default as this folder's default").click();
  await page.keyboard.press("Escape");
  await picker(page).selectOption("custom:Edit, no web");
  await expect(picker(second)).toHaveValue("custom:Edit, no web");
  await expect(second.getByText("This folder's default")).toBeVisible();
  expect(await stored(page)).toBeNull();

  await ambit.start();
  await send(second, "hello");
  await expect(transcript(second)).toContainText("done");
  expect(offered(model)).toEqual([...READ, "writeFile", "editFile"].sort());
  await expect(picker(second)).toHaveValue("custom:Edit, no web");

  await button(page, "Presets").click();
  await expectAccessible(page);
  await button(page, "Delete Edit, no web").click();
  await page.keyboard.press("Escape");
  await expect(picker(page)).toHaveValue("readOnly");
  await expect(picker(second)).toHaveValue("custom");
});

test("a prompt sent while the page loads gets no more than the label showed at the press", async ({ ambit, model, page }) => {
  await page.addInitScript((folder) => {
    localStorage.setItem("pi-tool-preset", "readOnly");
    localStorage.setItem(`ambit-folder-preset:${folder}`, "full");
  }, ambit.cwd);
  const { promise: held, resolve: release } = Promise.withResolvers();
  await page.route("**/api/info", (route) => held.then(() => route.continue()));
  await ambit.open(page);
  await expect(picker(page)).toHaveValue("readOnly");
  await send(page, "hello");
  release();
  await expect(transcript(page)).toContainText("done");
  expect(offered(model)).toEqual(READ.toSorted());
});

test("a plugin's tools show on the label, join a custom preset one by one, and switch off together", async ({ ambit, model, page }) => {
  await ambit.api("plugins/demo", everything, "PUT");
  await ambit.open(page);
  await button(page, "Presets").click();
  await page.getByRole("textbox", { name: "Name" }).fill("Echo");
  await page.getByRole("checkbox", { name: "demo__echo" }).check();
  await button(page, "Save preset").click();
  await page.keyboard.press("Escape");
  const plugins = page.getByRole("listitem").filter({ hasText: "Use plugins" });
  await expect(plugins).toBeHidden();
  await picker(page).selectOption("custom:Echo");
  await expect(plugins).toContainText("demo__echo");
  await send(page, script({ call: "demo__echo", args: { message: "there" } }));
  await transcript(page).locator("summary").click();
  await expect(transcript(page)).toContainText("Echo: there");
  expect(offered(model).filter((name) => name.startsWith("demo"))).toEqual(["demo__echo"]);

  await ambit.open(page, `/s/${await ambit.session({ toolNames: ["*"] })}`);
  await button(page, "Tool switches").click();
  await page.getByRole("switch", { name: "demo__echo" }).click();
  await expect(page.getByText(/^Tools: .*bash, \d+ tools of demo\. /)).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("switch", { name: "Plugin demo" }).click();
  await expect.poll(async () => (await ambit.api(`agent/${sessionId(page)}`)).activeTools).toHaveLength(7);
});

test.describe("under a ceiling", () => {
  test.use({ setup: { args: ["--max-preset", "read-only"] } });

  test("the picker disables what lies above it, and says why", async ({ ambit, page }) => {
    await ambit.open(page);
    await expect(picker(page)).toHaveValue("readOnly");
    await expect(picker(page).locator("option:disabled")).toHaveText([/^Default.*allows Read-only at most/, /^Full/]);
    await picker(page).click();
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await send(page, "hello");
    await expect(transcript(page)).toContainText("done");
    await expect(composer(page)).toBeEmpty();
  });
});
