import { button, composer, expect, expectAccessible, picker, script, send, sessionId, test, transcript } from "../fixtures.mjs";

const onHost = (command) => script({ call: "bash", args: { command, access: "host" } });
const card = (page) => page.getByRole("region", { name: "Approval" });

test("W6: an approval outlasts a reload, and two tabs' answers run it once", async ({ ambit, context, page }) => {
  const id = await ambit.session({ toolNames: ["*"], message: onHost("echo ran >> runs.txt") });
  await ambit.open(page, `/s/${id}`);
  await expect(card(page)).toContainText("echo ran >> runs.txt");
  await page.reload();
  await expect(page).toHaveTitle(/^\(1\) /);
  await expect(page.getByRole("navigation", { name: "Sessions" })).toContainText("Waiting for you");
  await expectAccessible(page);

  const tabs = [page, await ambit.open(await context.newPage(), `/s/${id}`)];
  const answers = await Promise.all(tabs.map((tab) => button(tab, "Allow once").elementHandle()));
  await Promise.all(answers.map((answer) => answer.evaluate((element) => element.click())));
  for (const tab of tabs) {
    await expect(card(tab)).toBeHidden();
    await expect(transcript(tab)).toContainText("done");
  }
  expect(ambit.read("runs.txt")).toBe("ran\n");
});

test("the keyboard alone denies with a reason, and hidden characters are spelt out", async ({ ambit, model, page }) => {
  await ambit.open(page, `/s/${await ambit.session({ toolNames: ["*"] })}`);
  await send(page, onHost("touch made\u202e.txt"));
  await expect(card(page)).toContainText("touch made\\u{202e}.txt");
  await expect(composer(page)).toBeFocused();
  await page.keyboard.press("Control+Shift+Y");
  for (let i = 0; i < 4; i++) await page.keyboard.press("Tab");
  await page.keyboard.type("use the sandbox");
  await page.keyboard.press("Enter");
  await expect(transcript(page)).toContainText("done");
  expect(JSON.stringify(model.requests.at(-1).messages.at(-1))).toContain("use the sandbox");
  expect(ambit.read("made\u202e.txt")).toBeNull();
  await expect(composer(page)).toBeFocused();
});

test("a standing approval shows beside the label until it is withdrawn", async ({ ambit, page }) => {
  await ambit.open(page, `/s/${await ambit.session({ toolNames: ["*"], message: onHost("true") })}`);
  await button(page, "Allow for this session").click();
  await send(page, onHost("echo again > again.txt"));
  await expect.poll(() => ambit.read("again.txt")).toBe("again\n");
  await expectAccessible(page);
  await button(page, "Withdraw the approval for commands outside the sandbox").click();
  await expect(transcript(page)).toContainText("You withdrew");
  await send(page, onHost("true"));
  await expect(card(page)).toBeVisible();
});

test("a refusal leads to more tools in one click, and what follows can be reviewed and undone", async ({ ambit, model, page }) => {
  ambit.write("a.txt", "old\n");
  const edit = { call: "editFile", args: { path: "a.txt", oldText: "old", newText: "new" } };
  const id = await ambit.session({ toolNames: ["readFile", "listFiles", "searchFiles"], message: script(edit, { say: "I may not." }) });
  await ambit.until(id, "idle");
  await ambit.open(page, `/s/${id}`);
  const more = button(page, "Continue with more tools: Default");
  await expect(more).toContainText("Default");
  await expectAccessible(page);
  await more.click();
  await expect(picker(page)).toHaveValue("default");
  await expect.poll(() => model.requests.map(({ tools }) => tools.length)).toEqual([3, 3, 6]);
  await send(page, script(edit));
  await expect(transcript(page)).toContainText("1 file changed");
  expect([ambit.read("a.txt"), sessionId(page) === id]).toEqual(["new\n", false]);
  await expect(more).toBeHidden();
  await expectAccessible(page);

  await button(page, "Undo turn").click();
  await expect(transcript(page)).toContainText("Restored a.txt");
  expect(ambit.read("a.txt")).toBe("old\n");
  await expect(button(page, "Undo turn")).toBeHidden();
  await expect(composer(page)).toBeFocused();

  await button(page, "Receipt").click();
  await expect(page.getByRole("dialog", { name: "Receipt" })).toContainText(/since the fork.*a\.txt/);
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(button(page, "Receipt")).toBeFocused();
});

test("a double click allows one call, and a long command says how long it is", async ({ ambit, page }) => {
  const long = (file) => ({ call: "bash", args: { command: `touch ${file} #`.padEnd(500, "x"), access: "host" } });
  await ambit.open(page, `/s/${await ambit.session({ toolNames: ["*"], message: script(long("one"), long("two")) })}`);
  await expect(card(page)).toContainText("500 characters");
  await button(page, "Allow once").click();
  await expect(card(page)).toContainText("touch two");
  const answers = [];
  page.on("request", (request) => request.url().includes("/approvals/") && answers.push(request.postDataJSON().decision));
  await button(page, "Allow once").dispatchEvent("click", { detail: 2 });
  await page.setViewportSize({ width: 320, height: 800 });
  await expect(button(page, "Deny")).toBeInViewport({ ratio: 1 });
  await button(page, "Deny").click();
  await expect(transcript(page).getByText("done", { exact: true })).toBeVisible();
  expect([answers, ambit.read("one"), ambit.read("two")]).toEqual([["deny"], "", null]);
});

test("a fetch asks with its exact address, and a denial is shown", async ({ ambit, page }) => {
  const url = "https://docs.invalid/a?b=1";
  await send(await ambit.open(page), script({ call: "httpFetch", args: { url } }));
  await expect(card(page).getByRole("heading")).toContainText("Fetch from docs.invalid?");
  await expect(card(page).locator("pre")).toHaveText(url);
  await button(page, "Deny").click();
  await expect(transcript(page)).toContainText(`You denied: ${url}`);
});

test("a refused tool that is only switched off is switched on, with no fork", async ({ ambit, page }) => {
  const id = await ambit.session();
  await ambit.open(page, `/s/${id}`);
  await picker(page).selectOption("readOnly");
  await send(page, script({ call: "writeFile", args: { path: "a.txt", content: "x" } }));
  await expect(button(page, "Switch it on")).toBeVisible();
  await expect(button(page, /^Continue with more/)).toBeHidden();
  await button(page, "Switch it on").click();
  await expect(picker(page).locator("option:checked")).toHaveText(/^Custom\W+readFile, listFiles, searchFiles, writeFile$/);
  expect([sessionId(page), ambit.read("a.txt")]).toEqual([id, null]);
});

test("continuing with more tools stops the run that was refused", async ({ ambit, page }) => {
  const id = await ambit.session({ message: script({ call: "bash", args: { command: "true" } }, { stream: 10_000, everyMs: 100 }) });
  await ambit.open(page, `/s/${id}`);
  await button(page, "Continue with more tools: Full").click();
  await expect(picker(page)).toHaveValue("full");
  await expect(transcript(page)).toContainText("Continued in a new session with Full");
  expect((await ambit.api(`agent/${id}`)).status).toBe("idle");
});

test("one file of a turn can be undone, and a later edit is never overwritten", async ({ ambit, page }) => {
  const files = ["a.txt", "b.txt"];
  for (const file of files) ambit.write(file, "the old words\n");
  const calls = files.map((path) => ({ call: "editFile", args: { path, oldText: "old", newText: "new" } }));
  await send(await ambit.open(page), script({ calls }));
  await expect(transcript(page)).toContainText("A shell command’s changes are not covered");
  await expect(transcript(page).locator(".diff mark")).toHaveText(["old", "new", "old", "new"]);
  await button(page, "Undo a.txt").click();
  await expect(transcript(page)).toContainText("Restored a.txt");
  ambit.write("b.txt", "mine\n");
  await button(page, "Undo turn").click();
  await expect(transcript(page)).toContainText("Not undone, because of a later edit: b.txt");
  expect(files.map((file) => ambit.read(file))).toEqual(["the old words\n", "mine\n"]);
});
