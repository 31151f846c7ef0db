// Reading a reply, on the page and in the HTML export.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { button, expect, expectAccessible, script, send, sessionId, test, transcript } from "../fixtures.mjs";

const sample = `## Plan

Use \`trim\`, as [the docs][1] say.

- [x] read
- [ ] write

| Name | Size |
|---|--:|
| a.rs | 12 |

\`\`\`rust
// greets
fn main() {}
\`\`\`

[1]: https://docs.test/trim`;

/** Has the mock model stream `text` in small pieces. */
const streaming = (text) => (request, response) => {
  const frame = (delta, finish_reason) => `data: ${JSON.stringify({ id: "c", model: "m", choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
  const pieces = text.match(/.{1,7}/gs);
  const timer = setInterval(() => {
    if (pieces.length) return response.write(frame({ content: pieces.shift() }));
    clearInterval(timer);
    response.end(`${frame({}, "stop")}data: [DONE]\n\n`);
  }, 20);
  response.writeHead(200, { "content-type": "text/event-stream" });
};

async function expectSample(scope) {
  await expect(scope.getByRole("heading", { name: "Plan", exact: true })).toBeVisible();
  await expect(scope.getByRole("link", { name: "the docs" })).toHaveAttribute("href", "https://docs.test/trim");
  await expect(scope.getByRole("checkbox", { name: "Done" })).toBeChecked();
  await expect(scope.getByRole("checkbox", { name: "To do" })).not.toBeChecked();
  await expect(scope.getByRole("cell", { name: "12" })).toHaveCSS("text-align", "right");
  await expect(scope.locator(".t-comment")).toHaveText("// greets");
}

test("a streamed reply ends up with the same nodes as a stored one", async ({ page, ambit, listen }) => {
  const { port } = await listen(streaming(sample));
  await ambit.api("providers/slow", { api: "openai-completions", baseUrl: `http://127.0.0.1:${port}`, model: "m" }, "PUT");
  await ambit.open(page, `/s/${await ambit.session()}`);
  await send(page, "go");
  const nodes = async () => {
    await expect(button(page, "Copy reply")).toBeAttached();
    await expectSample(transcript(page));
    return (await page.locator(".md").innerHTML()).replaceAll("<!---->", "");
  };
  const streamed = await nodes();
  await expectAccessible(page);
  await page.reload();
  expect(await nodes()).toBe(streamed);
});

test("Copy gives all of a code block that is drawn in parts, and only code in view is highlighted", async ({ page, ambit, context }) => {
  await context.grantPermissions(["clipboard-read"]);
  const code = Array.from({ length: 4000 }, (_, line) => `let value_${line} = 1;`).join("\n");
  const id = await ambit.session({ message: script({ say: `\`\`\`rust\n${code}\n\`\`\`\n\n\`\`\`\nother\n\`\`\`` }) });
  await ambit.until(id, "idle");
  await ambit.open(page, `/s/${id}`);
  const parts = page.locator(".code");
  await expect(parts.nth(-2).locator(".t-keyword").first()).toHaveText("let");
  expect(await parts.count()).toBeGreaterThan(3);
  await expect(parts.first().locator(".t-keyword")).toHaveCount(0);

  await button(parts.first(), "Copy code").press("Enter");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(code);
});

test("a tool's output is not in the page until its line is opened", async ({ page, ambit }) => {
  ambit.write("a.txt", "the contents");
  await send(await ambit.open(page), script({ call: "readFile", args: { path: "a.txt" } }));
  await expect(button(page, "Copy reply")).toBeAttached();
  await expect(transcript(page)).not.toContainText("the contents");
  await transcript(page).locator("summary", { hasText: "readFile" }).press("Enter");
  await expect(transcript(page).getByText("the contents")).toBeVisible();
});

test("P12: the HTML export reads as the page does, has no dead button, and loads nothing", async ({ page, ambit, listen }) => {
  let hits = 0;
  const { port } = await listen((request, response) => response.end(String(++hits)));
  const bait = `![a](http://127.0.0.1:${port}/a) <img src="http://127.0.0.1:${port}/b"> [c](javascript:alert(1))`;
  const steps = [{ call: "writeFile", args: { path: "a.txt", content: bait } }, { call: "bash", args: { command: "true" } }];
  await send(await ambit.open(page), script(...steps, { say: `${bait}\n\n${sample}` }));
  await expect(button(page, "Copy reply")).toBeAttached();
  const headers = { authorization: `Bearer ${ambit.token}` };
  const response = await fetch(`${ambit.url}/api/agent/${sessionId(page)}/export?format=html`, { headers });
  ambit.write("export.html", await response.text());

  await page.goto(pathToFileURL(path.join(ambit.cwd, "export.html")).href);
  await expectSample(page);
  await expect(page.getByText("tool not allowed: bash")).toBeVisible();
  await expect(page.locator(".receipt")).toContainText("a.txt");
  await expect(page.locator("button, script, img, [href^=javascript]")).toHaveCount(0);
  await expectAccessible(page);
  expect(hits).toBe(0);
});

test("Arabic runs right to left, and a long path keeps its file's name in view", async ({ page, ambit }) => {
  const file = `${"folder/".repeat(30)}name.txt`;
  ambit.write(file, "text");
  await send(await ambit.open(page), script({ call: "readFile", args: { path: file } }, { say: "مرحبا `first` ثم `second`" }));
  await expect(button(page, "Copy reply")).toBeAttached();
  const [first, second] = await Promise.all((await page.locator(".md code").all()).map((code) => code.boundingBox()));
  expect(first.x).toBeGreaterThan(second.x);
  const [frame, text] = await Promise.all([".tool .path", ".tool .path bdi"].map((part) => page.locator(part).boundingBox()));
  expect(text.x).toBeLessThan(frame.x);
  expect(text.x + text.width).toBeCloseTo(frame.x + frame.width, 0);
});
