// Setting up a provider, a plugin and a phone from the page.
import path from "node:path";
import { button, command, expect, expectAccessible, script, send, test, transcript } from "../fixtures.mjs";
import { everything } from "../support/plugin.mjs";

async function openSettings(page, name) {
  await command(page, name);
  return page.getByRole("dialog", { name: "Settings" });
}

async function review(dialog, text) {
  await dialog.getByRole("textbox", { name: "Add plugins" }).fill(text);
  await button(dialog, "Review").click();
}

/** It takes two presses, and a card that is redrawn between them asks again. */
async function remove(card) {
  await expect(async () => {
    if (await card.isVisible()) await button(card, /remove/i).click({ timeout: 2000 });
    await expect(card).toBeHidden({ timeout: 1000 });
  }).toPass();
}

test.describe("with no provider", () => {
  test.use({ setup: { provider: false } });

  test("one form sets up a model, which then answers, and its key is never sent back", async ({ page, ambit, model, listen }) => {
    const wrong = await listen((request, response) => response.writeHead(401).end('{"error":{"message":"bad key"}}'));
    await ambit.open(page);
    await button(page, "Set up a model").click();
    const dialog = page.getByRole("dialog", { name: "Settings" });
    await dialog.getByRole("combobox", { name: "Provider" }).selectOption("Ollama (local)");
    await expect(dialog.getByLabel("Address")).toHaveValue("http://127.0.0.1:11434/v1");

    await dialog.getByLabel("Address").fill(`http://127.0.0.1:${wrong.port}/v1`);
    await dialog.getByLabel("API key").fill(" sk-e2e-secret ");
    await button(dialog, "Test").click();
    await expect(dialog.getByRole("alert")).toContainText(/key/i);
    await expectAccessible(page);

    await dialog.getByLabel("Address").fill(model.url);
    await dialog.getByLabel("API key").press("Enter");
    await expect(dialog.getByRole("combobox", { name: "Model" })).toHaveValue("scripted");
    await expectAccessible(page);
    await button(dialog, "Save").click();
    await expect(dialog).toBeHidden();

    await send(page, script({ say: "a real **answer**" }));
    await expect(transcript(page)).toContainText("a real answer");
    expect(JSON.stringify(await ambit.api("models"))).not.toContain("sk-e2e-secret");

    const card = (await openSettings(page, "Models and providers")).getByRole("region", { name: "ollama" });
    await expect(card).toContainText("key set");
    await remove(card);
    expect((await ambit.api("models")).providers).toEqual([]);
  });

  test("a changed address must be tested again, and a key does not follow to another provider", async ({ page, ambit, model }) => {
    const dialog = await openSettings(await ambit.open(page), "Models and providers");
    await dialog.getByRole("combobox", { name: "Provider" }).selectOption("Another endpoint");
    await expect(dialog.getByRole("combobox", { name: "Format" })).toHaveValue("OpenAI Chat Completions");
    await dialog.getByLabel("Address").fill(model.url);
    await dialog.getByLabel("API key").fill("sk-e2e-secret");
    await button(dialog, "Test").click();
    await expect(button(dialog, "Save")).toBeVisible();
    await dialog.getByLabel("Address").fill(`${model.url}/other`);
    await expect(button(dialog, "Test")).toBeVisible();
    await dialog.getByRole("combobox", { name: "Provider" }).selectOption("DeepSeek");
    await expect(dialog.getByLabel("API key")).toHaveValue("");
  });
});

test("a pasted plugin runs only after its command is confirmed, and can be restarted and removed", async ({ page, ambit }) => {
  const dialog = await openSettings(await ambit.open(page), "Plugins");
  const demo = { type: "stdio", ...everything, env: { NOTE: "a b" }, autoApprove: [] };
  await review(dialog, `\uFEFF${JSON.stringify({ mcpServers: { demo } }, null, 2).replaceAll("\n", "\r\n")}`);
  await expect(dialog.locator("pre")).toHaveText(/^NOTE="a b" .*server-everything.* stdio$/);
  await expect(dialog).toContainText("Ambit ignores these settings: autoApprove.");
  expect((await ambit.api("tools")).plugins).toEqual([]);
  await expectAccessible(page);

  await button(dialog, "Add and start").click();
  const card = dialog.getByRole("region", { name: "demo" });
  await expect(card).toContainText("Ready");
  await card.getByText(/^\d+ tools$/).click();
  await expect(card).toContainText("demo__echo");
  await expectAccessible(page);

  const restarted = page.waitForResponse(/plugins\/demo\/restart/);
  await button(card, "Restart").click();
  expect((await restarted).ok()).toBe(true);
  await expect.poll(async () => (await ambit.api("tools")).plugins[0].state).toBe("ready");
  await remove(card);
  expect(ambit.read(ambit.configFile)).not.toContain("demo");
});

test("a bad block is explained and kept, and a plugin that cannot start says why", async ({ page, ambit }) => {
  const dialog = await openSettings(await ambit.open(page), "Plugins");
  for (const [text, words] of [
    ['{"mcpServers": {', "not valid JSON"],
    ['{"command": "x"}', "Give each a name"],
    ['{"servers": {"a": {}}}', "needs either"],
    ['"a": {"command": "x", "args": "-y"},', "“args” must be a list of strings"],
  ]) {
    await review(dialog, text);
    await expect(dialog.getByRole("alert")).toContainText(words);
    await expect(dialog.getByRole("textbox")).toHaveValue(text);
  }
  await review(dialog, JSON.stringify({ ghost: { command: path.join(ambit.cwd, "no-such-program") } }));
  await button(dialog, "Add and start").click();
  const card = dialog.getByRole("region", { name: "ghost" });
  await expect(card).toContainText("Failed");
  await expect(card.locator(".callout")).toContainText("no-such-program");
  await expectAccessible(page);
});

test.describe("under a ceiling", () => {
  test.use({ setup: { args: ["--max-preset", "default"] } });

  test("providers and plugins are locked, with the reason", async ({ page, ambit }) => {
    const dialog = await openSettings(await ambit.open(page), "Models and providers");
    await expect(dialog).toContainText("providers cannot be changed from the page");
    await expect(dialog.getByRole("region", { name: "mock" })).toBeVisible();
    await expect(dialog.getByRole("textbox")).toHaveCount(0);
    await button(dialog, "Plugins").click();
    await expect(dialog).toContainText("plugins cannot be changed from the page");
    await expect(dialog.getByRole("textbox")).toHaveCount(0);
    await expectAccessible(page);
  });
});

test.describe("with a host name in the config", () => {
  test.use({ setup: { config: 'allowed_hosts = ["ambit.test"]' } });

  test("loopback gets advice, and a reachable address a code and a link that signs in", async ({ page, ambit, context }) => {
    await context.grantPermissions(["clipboard-read"]);
    const dialog = await openSettings(await ambit.open(page), "Sign a phone in");
    await expect(dialog).toContainText("--hostname 0.0.0.0");
    await expect(dialog.getByRole("img")).toHaveCount(0);
    await expectAccessible(page);

    await dialog.getByLabel("Address").fill(`http://ambit.test:${ambit.port}`);
    await expect(dialog.getByRole("img", { name: "QR code" })).toBeVisible();
    await expectAccessible(page);
    await button(dialog, "Copy link").click();
    const link = await page.evaluate(() => navigator.clipboard.readText());
    expect(link).toBe(`http://ambit.test:${ambit.port}/#token=${ambit.token}`);

    const phone = await context.newPage();
    await phone.goto(link);
    await send(phone, script({ say: "signed **in**" }));
    await expect(transcript(phone)).toContainText("signed in");
  });
});

test("the sandbox in force is shown", async ({ page, ambit }) => {
  const dialog = await openSettings(await ambit.open(page), "Plugins");
  await button(dialog, "Sandbox").click();
  await expect(dialog).toContainText((await ambit.api("tools")).sandbox.detail);
  await expectAccessible(page);
});
