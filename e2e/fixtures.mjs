// What every spec starts from: a server of its own, a scripted model, and the page's main controls.
import http from "node:http";
import { once } from "node:events";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { startModel } from "./model.mjs";
import { Ambit } from "./support/ambit.mjs";

export { expect };

export const test = base.extend({
  /** `test.use({ setup: { config, args, provider: false } })` changes how the server starts. */
  setup: [{}, { option: true }],

  model: async ({}, use) => {
    const model = await startModel();
    await use(model);
    model.close();
  },

  ambit: async ({ model, setup }, use) => {
    const ambit = new Ambit({ ...setup, modelUrl: setup.provider === false ? undefined : model.url });
    await ambit.start();
    await use(ambit);
    await ambit.dispose();
  },

  /** `await listen(handler)` starts an HTTP server on loopback for the length of the test. */
  listen: async ({}, use) => {
    const servers = [];
    await use(async (handler) => {
      const server = http.createServer(handler).listen(0, "127.0.0.1");
      servers.push(server);
      await once(server, "listening");
      return Object.assign(server, { port: server.address().port });
    });
    for (const server of servers) server.close().closeAllConnections();
  },

  // A panic or a breach of the CSP, in any tab, fails the test.
  context: async ({ context }, use) => {
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error().stack));
    context.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
    await use(context);
    expect(faults).toEqual([]);
  },
});

/** A prompt that has the scripted model take these steps; see model.mjs. */
export const script = (...steps) => `SCRIPT ${JSON.stringify(steps)}`;

export const composer = (page) => page.getByRole("textbox", { name: "Message" });
export const picker = (page) => page.getByRole("combobox", { name: "Tool preset" });
export const transcript = (page) => page.getByRole("region", { name: "Transcript" });
export const button = (scope, name) => scope.getByRole("button", { name, exact: typeof name === "string" });
export const sessionId = (page) => /\/s\/([^#]+)/.exec(page.url())[1];

export async function send(page, text) {
  await composer(page).fill(text);
  await composer(page).press("Enter");
}

/** Runs a command of the palette. */
export async function command(page, name) {
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Command" }).fill(name);
  await page.keyboard.press("Enter");
}

/** Checks the screen as it stands against WCAG A and AA, in light and dark, wide and on a phone. */
export async function expectAccessible(page) {
  for (const width of [390, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      const { violations } = await new AxeBuilder({ page }).withTags(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]).analyze();
      const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
      expect(found, `${colorScheme} at ${width} px`).toEqual([]);
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth), "no sideways scroll").toBeLessThanOrEqual(width);
  }
}
