// Getting to the page: signing in, new builds, proxies and installing.
import fs from "node:fs";
import { button, composer, expect, expectAccessible, picker, script, send, test, transcript } from "../fixtures.mjs";
import { startProxy } from "../support/proxy.mjs";

test("the token leaves the address and is kept, and a wrong one asks again", async ({ ambit, page }) => {
  await page.goto(ambit.url);
  await page.getByLabel("Link or token").fill("wrong 令牌");
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toContainText("refused that token");
  await expectAccessible(page);

  await page.getByLabel("Link or token").fill(`${ambit.url}/#token=${ambit.token}`);
  await page.keyboard.press("Enter");
  await expect(page.getByText("No sessions yet")).toBeVisible();

  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await expect(button(page, "Sign in")).toBeVisible();
  await ambit.open(page);
  await expect(page).toHaveURL(`${ambit.url}/`);
  await page.reload();
  await expect(page.getByText("No sessions yet")).toBeVisible();
});

test("W7: a new build runs at the next load, also offline, and a missing asset is a 404", async ({ ambit, listen, page }) => {
  let build = "A";
  const rewrite = (path, body) => (path === "/ambit-frontend.js" ? `${body}\nglobalThis.build = "${build}";` : body);
  await page.goto(`http://127.0.0.1:${await startProxy(listen, ambit, { rewrite })}/#token=${ambit.token}`);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const running = async () => {
    await page.reload();
    await expect(composer(page)).toBeVisible();
    return page.evaluate(() => globalThis.build);
  };
  expect(await running()).toBe("A");
  build = "B";
  expect(await running()).toBe("B");
  expect(await page.evaluate(async () => (await fetch("missing.js")).status)).toBe(404);
  await ambit.stop();
  expect(await running()).toBe("B");
});

test.describe("with no copy for offline use", () => {
  test.use({ serviceWorkers: "block" });

  test("the page says that it is loading, and why it could not", async ({ ambit, page }) => {
    for (const file of ["ambit-frontend.js", "ambit-frontend_bg.wasm"]) {
      const { promise: held, resolve: release } = Promise.withResolvers();
      await page.route(`**/${file}`, (route) => held.then(() => route.abort()));
      await page.goto(ambit.url, { waitUntil: "commit" });
      await expect(page.getByRole("status")).toContainText("Loading Ambit");
      release();
      await expect(page.getByRole("status")).toContainText("Ambit could not start");
      await page.unrouteAll();
    }
    await expectAccessible(page);
    await page.reload();
    await expect(button(page, "Sign in")).toBeVisible();
    await expect(page.getByText("Loading Ambit")).toBeHidden();
  });
});

test("a frame that the page cannot read asks for a reload", async ({ ambit, page }) => {
  await page.routeWebSocket("**/api/socket", (socket) => socket.send('{"type":"state","state":{}}'));
  await ambit.open(page);
  await expect(page.getByRole("alert")).toContainText("Reload it");
});

test.describe("behind a proxy", () => {
  test.use({ setup: { config: 'allowed_hosts = ["ambit.test"]' } });

  test("W8: at a sub-path, on plain http, login, send, stream, copy and export work", async ({ ambit, listen, page }) => {
    const root = `http://ambit.test:${await startProxy(listen, ambit, { prefix: "/tools/ambit" })}/tools/ambit/`;
    await page.goto(`${root}#token=${ambit.token}`);
    expect(await page.evaluate(() => isSecureContext)).toBe(false);
    await send(page, script({ stream: 90, everyMs: 5 }));
    await expect(button(page, "Copy reply")).toBeAttached();
    expect(page.url()).toContain(`${root}s/`);

    await page.reload();
    await button(page, "Copy code").first().click();
    await composer(page).press("Control+v");
    await expect(composer(page)).toHaveValue(/^let value_61 = compute\(61\);/);

    await button(page, "Export").click();
    const download = page.waitForEvent("download");
    await button(page, /^Markdown/).click();
    expect(fs.readFileSync(await (await download).path(), "utf8")).toContain("END-OF-STREAM");
    await page.getByRole("link", { name: "New chat" }).click();
    await expect(page).toHaveURL(root);
  });

  test("a session's address at a sub-path loads with the server down", async ({ ambit, listen, page }) => {
    const root = `http://127.0.0.1:${await startProxy(listen, ambit, { prefix: "/ambit" })}/ambit/`;
    await page.goto(`${root}s/${await ambit.session()}#token=${ambit.token}`);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await ambit.stop();
    await page.reload();
    await expect(page.getByText("This session appears when the server is back")).toBeVisible();
    await expectAccessible(page);
    await ambit.start();
    await expect(picker(page)).toHaveValue("default");
    await expect(transcript(page)).toContainText("Started with");
  });
});

test("the page can be installed", async ({ ambit, context, page }) => {
  await ambit.open(page);
  const devtools = await context.newCDPSession(page);
  const { errors, data } = await devtools.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  const { display, icons } = JSON.parse(data);
  expect(display).toBe("standalone");
  const widthOf = (src) => fetch(src).then((file) => file.blob()).then(createImageBitmap).then(({ width }) => width);
  expect(await page.evaluate(widthOf, icons.at(-1).src)).toBe(512);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  // Playwright's contexts are private windows, where nothing can be installed.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
});
