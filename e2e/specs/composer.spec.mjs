import fs from "node:fs";
import { button, composer, expect, expectAccessible, picker, script, send, sessionId, test, transcript } from "../fixtures.mjs";

const PNG = fs.readFileSync(new URL("../../frontend/public/icon-192.png", import.meta.url));
const prompts = async (ambit, id) =>
  (await ambit.api(`agent/${id}/export?format=json`)).messages.filter(({ role }) => role === "user").map(({ text }) => text);

/** Hands the composer a file of `bytes`, or of that many zeros, as a paste or a drop would. */
const give = (page, how, name, type, bytes) =>
  composer(page).evaluate((field, file) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(file.bytes)], file.name, { type: file.type }));
    const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
    field.dispatchEvent(file.how === "paste" ? new ClipboardEvent("paste", init) : new DragEvent("drop", init));
  }, { how, name, type, bytes });

test("W1: Enter sends, but not for an input method and not with Shift", async ({ ambit, page }) => {
  await ambit.open(page);
  await composer(page).fill("你好");
  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await composer(page).dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await composer(page).press("Shift+Enter");
  await page.keyboard.type("again");
  await page.keyboard.press("Enter");
  await expect(transcript(page)).toContainText("done");
  expect(await prompts(ambit, sessionId(page))).toEqual(["你好\nagain"]);
  await expect(composer(page)).toBeFocused();
});

test("W3: a draft outlasts another session, a reload and a failed send, and never sends itself", async ({ ambit, page }) => {
  const [first] = [await ambit.session({ message: "alpha" }), await ambit.session({ message: "beta" })];
  await ambit.open(page, `/s/${first}`);
  await composer(page).fill("half a thought");
  await page.getByRole("link", { name: /^beta/ }).click();
  await expect(composer(page)).toHaveValue("");
  await page.reload();
  await page.getByRole("link", { name: /^alpha/ }).click();
  await expect(composer(page)).toHaveValue("half a thought");
  await expect(transcript(page)).toContainText("alpha");

  await ambit.stop();
  await composer(page).press("Enter");
  await expect(page.getByRole("alert")).toContainText("Not sent");
  await expect(composer(page)).toHaveValue("half a thought");
  await expect(page.getByText(/^Offline/)).toBeVisible();
  await ambit.start();
  await expect(page.getByText(/^Offline/)).toBeHidden();
  await page.reload();
  await expect(composer(page)).toHaveValue("half a thought");
  expect(await prompts(ambit, first)).toEqual(["alpha"]);
});

test("W5: a prompt whose answer is lost, and that is sent again, counts once", async ({ ambit, model, page }) => {
  const loseAnswer = (route) => page.route(route, (request) => request.fetch().then(() => request.abort()), { times: 1 });
  await ambit.open(page);
  for (const [route, text] of [["**/api/agent/new", "first"], ["**/prompt", "second"]]) {
    await loseAnswer(route);
    await send(page, text);
    await expect(page.getByRole("alert")).toContainText("Not sent");
    await page.reload();
    await expect(composer(page)).toHaveValue(text);
    const answered = page.waitForResponse(route);
    await composer(page).press("Enter");
    expect((await answered).ok()).toBe(true);
    await expect(transcript(page)).toContainText(`${text}done`);
  }
  expect((await ambit.api("sessions")).sessions).toHaveLength(1);
  expect([await prompts(ambit, sessionId(page)), model.requests.length]).toEqual([["first", "second"], 2]);
});

test("a follow-up queues, a steer joins the run, and either can be taken back", async ({ ambit, page }) => {
  await ambit.open(page);
  await send(page, script({ stream: 10_000, everyMs: 100 }));
  await expect(transcript(page)).toContainText("word1");
  await give(page, "paste", "icon.png", "image/png", [...PNG]);
  await expect(page.getByAltText("Image to send")).toBeVisible();
  await send(page, "later");
  await expect(page.getByText("Queued", { exact: true })).toBeVisible();
  await composer(page).fill("sooner");
  const steered = page.waitForRequest("**/prompt");
  await button(page, "Steer").click();
  expect((await steered).postDataJSON()).toMatchObject({ steer: true, toolNames: expect.arrayContaining(["editFile"]) });
  await expect(page.getByText("Steering")).toBeVisible();
  await expectAccessible(page);

  await button(page.locator(".queued", { hasText: "sooner" }), "Take back").click();
  await expect(composer(page)).toHaveValue("sooner");
  await button(page, "Take back").click();
  await expect(composer(page)).toHaveValue("later\n\nsooner");
  await expect(page.getByAltText("Image to send")).toHaveJSProperty("naturalWidth", 192);
  await button(page, "Stop").click();
  await expect(button(page, "Continue")).toBeVisible();
  expect(await prompts(ambit, sessionId(page))).toHaveLength(1);
});

test("@ completes a path, and never a secret one", async ({ ambit, page }) => {
  for (const file of ["src/environment.rs", "src/envelope.rs", ".env"]) ambit.write(file, "");
  await ambit.open(page);
  await composer(page).pressSequentially("😀 see @env");
  const options = page.getByRole("listbox", { name: "Files" }).getByRole("option");
  await expect(options).toHaveCount(2);
  await expectAccessible(page);
  const second = await options.nth(1).textContent();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.keyboard.type("now");
  await expect(composer(page)).toHaveValue(`😀 see @${second} now`);
});

test("pasted and dropped images reach the model, and what cannot be sent says why", async ({ ambit, model, page }) => {
  await ambit.open(page);
  await give(page, "drop", "huge.png", "image/png", 6 << 20);
  await expect(page.getByRole("alert")).toContainText("huge.png was not attached. It is larger than 5 MiB");
  await give(page, "paste", "notes.pdf", "application/pdf", 10);
  await expect(page.getByRole("alert")).toContainText("Only PNG, JPEG, GIF and WebP");
  for (const how of ["paste", "drop", "drop"]) await give(page, how, "icon.png", "image/png", [...PNG]);
  await expect(page.getByAltText("Image to send")).toHaveCount(3);
  await button(page, "Remove image").first().click();
  await expectAccessible(page);

  await send(page, "what is this?");
  await expect(transcript(page)).toContainText("done");
  expect(JSON.stringify(model.requests[0].messages).split(PNG.toString("base64"))).toHaveLength(3);
  await expect(transcript(page).getByAltText("Attached image").first()).toHaveJSProperty("naturalWidth", 192);
});

test("the model and its reasoning change in mid-session, beside what was used", async ({ ambit, model, page }) => {
  await ambit.open(page);
  await send(page, "hello");
  await expect(page.getByText("15 tokens · cost unknown")).toBeVisible();
  await page.getByRole("combobox", { name: "Model" }).selectOption("mock/other");
  await expect(page.getByRole("combobox", { name: "Model" })).toHaveValue("mock/other");
  await page.getByRole("combobox", { name: "Reasoning" }).selectOption("High reasoning");
  await expect(page.getByRole("combobox", { name: "Reasoning" })).toHaveValue("High reasoning");
  await send(page, "again");
  await expect(page.getByText("30 tokens")).toBeVisible();
  expect(model.requests.at(-1)).toMatchObject({ model: "other", reasoning_effort: "high" });

  await ambit.until(sessionId(page), "idle");
  await button(page, "Compact the conversation").click();
  await expect(transcript(page)).toContainText("Compacted");
});

test.describe("with no provider", () => {
  test.use({ setup: { provider: false } });

  test("the preset tester says what it is, shows a preset hold, and leads to the set-up", async ({ ambit, page }) => {
    await ambit.open(page);
    await expect(page.getByText("It is not a language model")).toBeVisible();
    await expectAccessible(page);
    await picker(page).selectOption("readOnly");
    await send(page, "write a.txt: hello");
    await expect(transcript(page)).toContainText("tool not allowed: writeFile");
    await button(page, "Set up a model").click();
    await expect(page.getByRole("dialog", { name: "Settings" })).toBeVisible();
  });
});
