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
  await expect(button(page, "Continue with more tools")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Continue with more tools").click();
  await expect(picker(page)).toHaveValue("default");
  await expect.poll(() => model.requests.map(({ tools }) => tools.length)).toEqual([3, 3, 6]);
  await send(page, script(edit));
  await expect(transcript(page)).toContainText("1 file changed");
  expect([ambit.read("a.txt"), sessionId(page) === id]).toEqual(["new\n", false]);
  await expect(button(page, "Continue with more tools")).toBeHidden();
  await expectAccessible(page);

  await button(page, "Undo turn").click();
  await expect(transcript(page)).toContainText("Restored a.txt");
  expect(ambit.read("a.txt")).toBe("old\n");
  await expect(button(page, "Undo turn")).toBeHidden();

  await button(page, "Receipt").click();
  await expect(page.getByRole("dialog", { name: "Receipt" })).toContainText("a.txt");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(button(page, "Receipt")).toBeFocused();
});
