// pi-web 0.9.3. PIWEB_DIR: the folder that holds its node_modules.
// This file is also the reference for the adapter interface; members marked optional may be left out.
import fs from "node:fs";
import path from "node:path";
import { writePiSession } from "./pi-format.mjs";
import { requiredEnv } from "./support.mjs";

const modules = path.join(requiredEnv("PIWEB_DIR"), "node_modules");
const node = process.execPath;
const agentDir = (server) => path.join(server.home, "agent");
const textOf = (content) => (typeof content === "string" ? content : content.map((part) => part.text ?? "").join(""));

export default {
  installPath: modules,

  /** Writes the configuration and says how to run the server. */
  command(server) {
    const write = (name, value) => fs.writeFileSync(path.join(agentDir(server), name), JSON.stringify(value));
    const models = [{ id: "scripted", contextWindow: 10_000_000, maxTokens: 100_000 }];
    fs.mkdirSync(agentDir(server), { recursive: true });
    write("models.json", { providers: { bench: { baseUrl: server.modelUrl, api: "openai-completions", apiKey: "unused", models } } });
    write("settings.json", { defaultProvider: "bench", defaultModel: "scripted" });
    return {
      file: node,
      args: [path.join(modules, "@agegr/pi-web/bin/pi-web.js"), "-p", String(server.port), "--no-open"],
      env: {
        PATH: `${path.dirname(node)}:/usr/bin:/bin`,
        HOME: server.home,
        PI_CODING_AGENT_DIR: agentDir(server),
        PI_OFFLINE: "1",
        PI_SKIP_VERSION_CHECK: "1",
        PI_WEB_SKIP_VERSION_CHECK: "1",
        PI_TELEMETRY: "0",
        NEXT_TELEMETRY_DISABLED: "1",
      },
    };
  },

  create: async (server) => (await server.json("/api/agent/new", { cwd: server.cwd, type: "ensure_session" })).sessionId,
  /** Returns once the prompt is accepted, not once it is answered. */
  prompt: (server, id, message) => server.json(`/api/agent/${id}`, { type: "prompt", message }),
  /** Both in one request. */
  createAndPrompt: async (server, message) => (await server.json("/api/agent/new", { cwd: server.cwd, type: "prompt", message })).sessionId,
  running: async (server) => (await server.json("/api/agent/running")).runningSessionIds,
  list: async (server) => (await server.json("/api/sessions")).sessions.map((session) => session.id),
  /** Optional: a cheaper list that the page asks for first. */
  quickList: async (server) => (await server.json("/api/sessions?summary=1")).sessions.map((session) => session.id),
  /** The ids of sessions whose messages hold `query`. */
  search: async (server, query) => (await server.json(`/api/sessions/search?q=${query}`)).results.map((hit) => hit.session.id),

  /** The messages the product's own page asks for when it opens a session. */
  async open(server, id) {
    const { context } = await server.json(`/api/sessions/${id}?deferThinking=1&deferMedia=1&tree=summary`);
    return context.messages.map((m) => ({ role: m.role, text: textOf(m.content ?? ""), error: m.errorMessage }));
  },

  eventsRoute: (id) => `/api/agent/${id}/events`,
  /** What one SSE event means for the reply: `snapshot` replaces it, `delta` extends it, `idle` ends the turn. */
  readEvent(event) {
    if (event.type === "message_start" && event.message.role === "assistant") return { snapshot: textOf(event.message.content) };
    if (event.assistantMessageEvent?.type === "text_delta") return { delta: event.assistantMessageEvent.delta };
    return { idle: event.type === "prompt_done" };
  },

  readStep: (file) => ({ call: "read", args: { path: file } }),
  pageRoute: (_server, id) => `/?session=${id}`,

  /** Stores a conversation of `{role, text}` while the server is down, and gives its id. */
  seed: (server, messages, startedAt) => writePiSession(agentDir(server), server.cwd, messages, startedAt),
};
