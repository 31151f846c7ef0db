// The real binary, in a temporary home with a temporary project.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect } from "@playwright/test";

const binary = path.resolve(process.env.AMBIT_BIN ?? path.join(import.meta.dirname, "../../target/debug/ambit"));

export class Ambit {
  token = "e2e-token-0123456789abcdef0123456789";
  /** Chosen by the system at the first start, and kept for restarts. */
  port = 0;
  log = "";
  #child;

  /** `config` is TOML that may start with top-level keys. Without `modelUrl` there is no provider. */
  constructor({ modelUrl, config = "", args = [] }) {
    this.home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ambit-e2e-")));
    this.cwd = path.join(this.home, "project");
    this.configFile = path.join(this.home, "config/config.toml");
    this.args = args;
    fs.mkdirSync(this.cwd);
    const provider = `[providers.mock]\napi = "openai-completions"\nbase_url = "${modelUrl}"\nmodels = ["scripted", "other"]\n`;
    this.write(this.configFile, modelUrl ? `default_model = "mock/scripted"\n${config}\n${provider}` : config);
  }

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  get #places() {
    return ["--config", this.configFile, "--data-dir", path.join(this.home, "data")];
  }

  get #options() {
    return { cwd: this.cwd, env: { PATH: process.env.PATH, HOME: this.home, AMBIT_TOKEN: this.token } };
  }

  async start() {
    this.log = "";
    this.#child = spawn(binary, ["--no-open", "-p", String(this.port), ...this.#places, ...this.args], this.#options);
    for (const stream of [this.#child.stdout, this.#child.stderr]) stream.on("data", (text) => (this.log += text));
    await expect.poll(() => this.log, { intervals: [20] }).toContain("#token=");
    this.port = Number(/:(\d+)\S*#token=/.exec(this.log)[1]);
  }

  async stop(signal = "SIGTERM") {
    if (this.#child?.kill(signal)) await once(this.#child, "exit");
  }

  async dispose() {
    await this.stop();
    fs.rmSync(this.home, { recursive: true, force: true });
  }

  /** Runs another of the binary's commands, such as `import pi`, on this home. */
  command(...args) {
    const { status, stderr } = spawnSync(binary, [...args, ...this.#places], { ...this.#options, encoding: "utf8" });
    expect(status, stderr).toBe(0);
  }

  /** Signs `page` in at `route`. */
  async open(page, route = "/") {
    await page.goto(`${this.url}${route}#token=${this.token}`);
    await expect(page.getByRole("textbox", { name: "Message" })).toBeVisible();
    return page;
  }

  async api(route, body, method = body ? "POST" : "GET") {
    const headers = { authorization: `Bearer ${this.token}`, "content-type": "application/json" };
    const response = await fetch(`${this.url}/api/${route}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    expect(response.ok, `${method} ${route}: ${text}`).toBe(true);
    return text ? JSON.parse(text) : undefined;
  }

  /** Makes a session through the API, and gives its id. */
  async session(request = {}) {
    return (await this.api("agent/new", { cwd: this.cwd, ...request })).sessionId;
  }

  async until(id, status) {
    await expect.poll(async () => (await this.api(`agent/${id}`)).status, { intervals: [30] }).toBe(status);
  }

  /** `file` is relative to the project. */
  write(file, content) {
    fs.mkdirSync(path.dirname(path.resolve(this.cwd, file)), { recursive: true });
    fs.writeFileSync(path.resolve(this.cwd, file), content);
  }

  /** Null if there is no such file. */
  read(file) {
    return fs.existsSync(path.resolve(this.cwd, file)) ? fs.readFileSync(path.resolve(this.cwd, file), "utf8") : null;
  }
}
