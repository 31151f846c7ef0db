// Writes conversations in pi's session format, version 3.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const piSessionsDir = (agentDir, cwd) => path.join(agentDir, "sessions", `--${cwd.slice(1).replaceAll("/", "-")}--`);

/** Stores `messages`, each `{role, text}`, and gives the session's id. */
export function writePiSession(agentDir, cwd, messages, startedAt) {
  const id = randomUUID();
  const zero = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { ...zero, totalTokens: 0, cost: { ...zero, total: 0 } };
  const reply = { api: "openai-completions", provider: "bench", model: "scripted", usage, stopReason: "stop" };
  const entryId = (i) => (i < 0 ? null : i.toString(16).padStart(8, "0"));
  const header = { type: "session", version: 3, id, timestamp: new Date(startedAt).toISOString(), cwd };
  const entries = messages.map(({ role, text }, i) => ({
    type: "message",
    id: entryId(i),
    parentId: entryId(i - 1),
    timestamp: new Date(startedAt + i).toISOString(),
    message: { role, content: [{ type: "text", text }], timestamp: startedAt + i, ...(role === "assistant" && reply) },
  }));
  const folder = piSessionsDir(agentDir, cwd);
  fs.mkdirSync(folder, { recursive: true });
  const file = path.join(folder, `${header.timestamp.replace(/[:.]/g, "-")}_${id}.jsonl`);
  fs.writeFileSync(file, [header, ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  return id;
}
