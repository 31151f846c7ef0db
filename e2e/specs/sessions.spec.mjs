import fs from "node:fs";
import { button, command, composer, expect, expectAccessible, picker, script, send, sessionId, test, transcript } from "../fixtures.mjs";

const list = (page) => page.getByRole("navigation", { name: "Sessions" });
const row = (page, title) => list(page).getByRole("listitem").getByRole("link", { name: new RegExp(`^${title}`) });

test("sessions are grouped by project, and can be renamed, pinned and deleted", async ({ ambit, context, page }) => {
  ambit.write("../elsewhere/file", "");
  await ambit.session({ message: "alpha", toolNames: [] });
  await ambit.open(page);
  const second = await ambit.open(await context.newPage(), `/s/${await ambit.session({ message: "beta", cwd: `${ambit.home}/elsewhere` })}`);
  await expect(list(page).getByRole("heading")).toHaveText(["elsewhere", "project"]);
  await expect(row(page, "alpha")).toContainText("NoneUnread");

  await button(page, "Start a chat in elsewhere").click();
  await expect(button(page, /Change folder/)).toContainText(`${ambit.home}/elsewhere`);

  await button(page, "Options for alpha").click();
  await page.getByRole("textbox", { name: "Title" }).fill("<b>gamma</b>");
  await page.keyboard.press("Enter");
  await button(page, "Options for <b>gamma</b>").click();
  await button(page, "Pin").click();
  await expect(list(second).getByRole("heading")).toHaveText(["Pinned", "elsewhere"]);

  await button(page, "Options for beta").click();
  await button(page, "Delete").click();
  await expectAccessible(page);
  await button(page, "Delete for good").click();
  await expect(second.getByText("There is no such session")).toBeVisible();
  await expect(list(page).getByRole("listitem")).toHaveText([/^<b>gamma<\/b>/]);
  await expectAccessible(second);
});

test("the list comes in pages, with every pinned session on the first", async ({ ambit, page }) => {
  await ambit.api(`agent/${await ambit.session()}`, { title: "oldest", pinned: true }, "PATCH");
  for (let i = 0; i < 60; i++) await ambit.session();
  await ambit.open(page);
  await expect(list(page).getByRole("listitem")).toHaveCount(51);
  await expect(list(page).getByRole("listitem").first()).toContainText("oldest");
  await button(page, "Show more").click();
  await expect(list(page).getByRole("listitem")).toHaveCount(61);
  await expect(button(page, "Show more")).toBeHidden();
});

test("search finds Chinese text in a tool's output, and opens it", async ({ ambit, page }) => {
  ambit.write("notes.txt", "这是数据库迁移的说明\n");
  await ambit.until(await ambit.session({ message: script({ call: "readFile", args: { path: "notes.txt" } }) }), "idle");
  await ambit.open(page);
  await page.keyboard.press("Control+Shift+F");
  await page.keyboard.insertText("迁移");
  await list(page).locator("mark").click();
  await expect(transcript(page).getByText("数据库迁移")).toBeInViewport();
  await expectAccessible(page);
  await page.getByRole("searchbox").fill('"nothing" OR (');
  await expect(list(page)).toContainText("Nothing matches");
});

test("P1: an edit and a fork keep the switches as they are now, and link to their parent", async ({ ambit, page }) => {
  const id = await ambit.session({ toolNames: ["*"], message: "first" });
  await ambit.open(page, `/s/${id}`);
  await send(page, "second");
  await expect(button(page, "Fork from here")).toHaveCount(2);
  await picker(page).selectOption("readOnly");
  await expect(picker(page)).toHaveValue("readOnly");

  await button(page, "Edit prompt").last().click();
  await expect(composer(page)).toHaveValue("second");
  await expect(picker(page)).toHaveValue("readOnly");
  await expect(transcript(page)).not.toContainText("second");
  await send(page, script({ call: "writeFile", args: { path: "a.txt", content: "x" } }));
  await expect(transcript(page)).toContainText("tool not allowed: writeFile");

  await page.getByRole("link", { name: /^Forked from/ }).click();
  await expect(transcript(page)).toContainText("second");
  await button(page, "Fork from here").first().click();
  await expect(page.getByRole("link", { name: /^Forked from/ })).toBeVisible();
  await page.goBack();
  await expect(page.getByRole("link", { name: /^Fork:/ })).toHaveCount(2);
  expect(sessionId(page)).toBe(id);
});

test("a run that ends elsewhere notifies, and badges the title until it is read", async ({ ambit, page }) => {
  await page.addInitScript(() => {
    globalThis.notified = [];
    globalThis.Notification = class {
      static permission = "default";
      static requestPermission = async () => (Notification.permission = "granted");
      constructor(title, { body }) {
        globalThis.notified.push(Object.assign(this, { text: `${title}: ${body}` }));
      }
    };
  });
  await ambit.open(page);
  await expect(list(page)).toContainText("No sessions yet");
  await button(page, "Turn on notifications").click();
  await expect(page.getByText("You will be notified")).toBeVisible();
  await ambit.session({ message: "slow job" });
  await expect(page).toHaveTitle("(1) Ambit");
  expect(await page.evaluate(() => globalThis.notified.map(({ text }) => text))).toEqual(["slow job: The run has ended."]);
  await page.evaluate(() => globalThis.notified[0].onclick());
  await expect(page).toHaveTitle("slow job · Ambit");
  await expect(row(page, "slow job")).not.toContainText("Unread");
});

test("the palette and the shortcuts reach everything without a mouse", async ({ ambit, page }) => {
  await ambit.session({ message: "Über alles" });
  await ambit.open(page);
  await expect(row(page, "Über")).toBeVisible();
  await command(page, "über");
  await expect(transcript(page)).toContainText("done");
  await expect(composer(page)).toBeFocused();

  for (const [name, dialog] of [["", "Commands"], ["switches", "Tool switches"], ["custom presets", "Presets"], ["export", "Export"]]) {
    await (name ? command(page, name) : page.keyboard.press("Control+k"));
    await expect(page.getByRole("dialog", { name: dialog })).toBeVisible();
    await expectAccessible(page);
    await page.keyboard.press("Escape");
    await expect(composer(page)).toBeFocused();
  }
  await command(page, "export");
  const download = page.waitForEvent("download");
  await button(page, /^JSON/).press("Enter");
  expect(JSON.parse(fs.readFileSync(await (await download).path(), "utf8")).messages.at(-1).text).toBe("done");

  await command(page, "dark");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await page.keyboard.press("Control+Shift+O");
  await expect(page).toHaveURL(`${ambit.url}/`);
  await page.keyboard.press("Control+/");
  await expect(picker(page)).toBeFocused();
  await page.keyboard.press("Control+i");
  await expect(composer(page)).toBeFocused();
});

test("on a phone the preset stays in view, and the list is a drawer", async ({ ambit, page }) => {
  await ambit.until(await ambit.session({ message: script({ stream: 300 }) }), "idle");
  await page.setViewportSize({ width: 390, height: 700 });
  await ambit.open(page);
  await expect(picker(page)).toBeInViewport({ ratio: 1 });
  await expect(list(page)).toBeHidden();
  await button(page, "Open the session list").click();
  await expectAccessible(page);
  await page.setViewportSize({ width: 390, height: 400 });
  await row(page, "SCRIPT").click();
  await expect(list(page)).toBeHidden();
  await expect(transcript(page).getByText("END-OF-STREAM")).toBeInViewport();
  await expect(picker(page)).toBeInViewport({ ratio: 1 });
});

test("at 320 px the label is whole beside all of a run's buttons", async ({ ambit, page }) => {
  await page.setViewportSize({ width: 320, height: 600 });
  await picker(await ambit.open(page)).selectOption("readOnly");
  await send(page, script({ stream: 10_000, everyMs: 100 }));
  await expect(button(page, "Stop")).toBeVisible();
  await composer(page).fill("more");
  for (const name of ["Steer", "Stop", "Send", "Tool switches"]) await expect(button(page, name)).toBeInViewport({ ratio: 1 });
  expect(await page.locator(".picker-face .clip").evaluate((label) => label.scrollWidth - label.clientWidth)).toBe(0);
});
