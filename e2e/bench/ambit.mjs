// Ambit, through its HTTP API. AMBIT_BIN: the release binary. See piweb.mjs for the interface.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { writePiSession } from "./pi-format.mjs";
import { requiredEnv } from "./support.mjs";

const binary = path.resolve(requiredEnv("AMBIT_BIN"));
const token = "bench-token-0123456789abcdef0123456789";
const piDir = (server) => path.join(server.home, "pi");
const sessions = async (server, query) => (await server.json(`/api/sessions?${query}`)).sessions;
const ids = (rows) => rows.map((row) => row.sessionId);

export default {
  installPath: binary,

  command(server) {
    const config = path.join(server.home, "config.toml");
    const places = ["--config", config, "--data-dir", path.join(server.home, "data")];
    const env = { PATH: "/usr/bin:/bin", HOME: server.home, AMBIT_TOKEN: token };
    fs.writeFileSync(config, `default_model = "bench/scripted"
[providers.bench]
api = "openai-completions"
base_url = "${server.modelUrl}"
models = ["scripted"]
`);
    if (fs.existsSync(piDir(server))) {
      execFileSync(binary, ["import", "pi", piDir(server), ...places], { env, stdio: "pipe" });
      fs.rmSync(piDir(server), { recursive: true });
    }
    return { file: binary, args: ["-p", String(server.port), "--no-open", ...places], env };
  },

  headers: () => ({ authorization: `Bearer ${token}` }),
  create: async (server) => (await server.json("/api/agent/new", { cwd: server.cwd })).sessionId,
  prompt: (server, id, message) => server.json(`/api/agent/${id}/prompt`, { message }),
  createAndPrompt: async (server, message) => (await server.json("/api/agent/new", { cwd: server.cwd, message })).sessionId,
  running: async (server) => ids((await sessions(server, "limit=100")).filter((row) => row.status !== "idle")),
  list: async (server) => ids(await sessions(server, "limit=5000")),
  search: async (server, query) => ids(await sessions(server, `q=${query}`)),
  open: async (server, id) => (await server.json(`/api/agent/${id}/export?format=json`)).messages,

  eventsRoute: (id) => `/api/agent/${id}/events`,
  readEvent({ type, text, status }) {
    if (type === "snapshot") return { snapshot: text };
    if (type === "delta") return { delta: text };
    return { idle: type === "status" && status === "idle" };
  },

  readStep: (file) => ({ call: "readFile", args: { path: file } }),
  pageRoute: (_server, id) => `/s/${id}#token=${token}`,
  seed: (server, messages, startedAt) => writePiSession(piDir(server), server.cwd, messages, startedAt),
};
