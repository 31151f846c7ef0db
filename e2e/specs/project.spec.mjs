// The folder picker, the file tree and viewer, and git's changes.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { button, command, composer, expect, expectAccessible, script, send, sessionId, test, transcript } from "../fixtures.mjs";

async function openPanel(page) {
  await command(page, "Project files and changes");
  return page.getByRole("complementary", { name: "Project" });
}

async function openPicker(page) {
  await command(page, "Choose a folder");
  return page.getByRole("dialog", { name: "Choose a folder" });
}

test("a folder is picked by walking, becomes the session's, and is then among the recent ones", async ({ page, ambit }) => {
  ambit.write("../other/café & co/a.txt", "");
  const wanted = path.join(ambit.home, "other/café & co");
  const dialog = await openPicker(await ambit.open(page));
  for (const step of ["Up one folder", "other", "café & co"]) await button(dialog, step).click();
  await expect(dialog.getByLabel("Path")).toHaveValue(wanted);
  await button(dialog, "Use this folder").click();
  await expect(dialog).toBeHidden();
  await send(page, "hello");
  await expect(transcript(page)).toContainText("done");
  expect((await ambit.api(`agent/${sessionId(page)}`)).cwd).toBe(wanted);

  await openPicker(await ambit.open(page));
  await expect(button(dialog, wanted)).toBeVisible();
  await expectAccessible(page);
  await button(dialog, wanted).click();
  await expect(dialog).toBeHidden();
  await expect(page.getByRole("main")).toContainText("café & co");
});

test("a missing folder is named and not chosen", async ({ page, ambit }) => {
  const dialog = await openPicker(await ambit.open(page));
  await dialog.getByLabel("Path").fill(path.join(ambit.cwd, "nowhere"));
  await dialog.getByLabel("Path").press("Enter");
  await expect(dialog.getByRole("alert")).toContainText("nowhere");
  await expectAccessible(page);
});

test("a chat whose folder has gone says so, and keeps the prompt", async ({ page, ambit }) => {
  await ambit.open(page);
  await expect(button(page, /Change folder/)).toContainText(ambit.cwd);
  fs.rmdirSync(ambit.cwd);
  await send(page, "hello");
  await expect(page.getByRole("alert")).toContainText(ambit.cwd);
  await expect(composer(page)).toHaveValue("hello");
  await expectAccessible(page);
});

test("the tree opens folders and shows a highlighted file, and follows the agent's edits", async ({ page, ambit }) => {
  ambit.write("src/main.rs", "// greets\r\nfn main() {}\r\n");
  const panel = await openPanel(await ambit.open(page));
  await button(panel, "src").click();
  await expect(button(panel, "main.rs")).toBeVisible();
  await expectAccessible(page);
  await button(panel, "main.rs").click();
  await expect(panel.locator(".t-comment")).toHaveText("// greets");
  await expectAccessible(page);
  await button(panel, "Back to the files").click();
  await expect(button(panel, "main.rs")).toBeFocused();

  await send(page, script({ call: "writeFile", args: { path: "src/new.rs", content: "" } }));
  await expect(button(panel, "new.rs")).toBeVisible();
});

test("a binary, huge, empty, vanished or secret file gets a clear message", async ({ page, ambit }) => {
  ambit.write("photo.bin", Buffer.from([0x50, 0x4b, 3, 4, 0, 0, 0, 1]));
  ambit.write("huge.log", `${"a long line of the log ".repeat(40)}\n`.repeat(10_000));
  for (const name of ["empty.txt", "gone.txt", "link.txt"]) ambit.write(name, "");
  ambit.write(".env", "MARKER=1");
  const panel = await openPanel(await ambit.open(page));
  await expect(button(panel, "gone.txt")).toBeVisible();
  for (const name of ["gone.txt", "link.txt"]) fs.rmSync(path.join(ambit.cwd, name));
  fs.symlinkSync(".env", path.join(ambit.cwd, "link.txt"));

  for (const [name, words] of [
    ["photo.bin", /binary/],
    ["huge.log", /only the (start|first)/i],
    ["empty.txt", /is empty/],
    ["gone.txt", /not exist|no such|no file/i],
    ["link.txt", /secret/],
  ]) {
    await button(panel, name).click();
    await expect(panel.locator(".callout, .panel-hint").first()).toContainText(words);
    await button(panel, "Back to the files").click();
  }
  await expect(panel).not.toContainText("MARKER");
});

test("git's changed files open to their diffs", async ({ page, ambit }) => {
  const panel = await openPanel(await ambit.open(page));
  await button(panel, "Changes").click();
  await expect(panel).toContainText("not in a git repository");

  const git = (...args) => execFileSync("git", args, { cwd: ambit.cwd, env: { PATH: process.env.PATH, HOME: ambit.home } });
  ambit.write("a.txt", "one\ntwo\n");
  ambit.write("old.txt", "old\n");
  git("init", "-qb", "trunk");
  git("add", ".");
  git("-c", "user.name=Test", "-c", "user.email=test@example.test", "commit", "-qm", "Start");
  ambit.write("a.txt", `one\n${"a very long line ".repeat(20)}\n`);
  ambit.write("new.txt", "new\n");
  fs.rmSync(path.join(ambit.cwd, "old.txt"));

  await button(panel, "Refresh").click();
  await expect(panel).toContainText("trunk");
  await expect(panel.locator("summary")).toHaveText([/a.txt\s*modified/, /new.txt\s*added/, /old.txt\s*deleted/]);
  await panel.getByText("a.txt").click();
  await expect(panel.locator(".diff .removed")).toHaveText("-two");
  await expectAccessible(page);
});
