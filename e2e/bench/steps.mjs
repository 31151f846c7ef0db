// The steps and texts that workloads share.
import { markdownChunk } from "../model.mjs";
import { median, range, until } from "./support.mjs";

export const END = "END-OF-STREAM";
export const script = (...steps) => `SCRIPT ${JSON.stringify(steps)}`;
export const streamedText = (chunks) => `${range(chunks).map(markdownChunk).join("")}\n\n\`\`\`\n\`\`\`\n\n${END}`;
export const medians = (runs) => Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]));

export async function repeat(times, work) {
  const results = [];
  for (const i of range(times)) results.push(await work(i));
  return results;
}

/** Sends a prompt with one listener attached, and waits until the session is idle. */
export async function turn(server, id, text, limitMs = 120_000) {
  const listener = await server.listen(id);
  const result = await server.measure(async () => {
    await server.adapter.prompt(server, id, text);
    return { finished: await until(() => listener.idle, limitMs, 2) };
  });
  listener.close();
  return { ...result, sseBytes: listener.bytes(), sseEvents: listener.events };
}

/** Starts the server and runs one short turn, so that lazy loading is not billed to the workload. */
export async function warmUp(server) {
  await server.start();
  const id = await server.adapter.create(server);
  await turn(server, id, script({ say: "WARMED" }).replace("WARMED", "\\u0057ARMED")); // Only the reply spells it out.
  await server.quiet();
  return id;
}

export const lastReply = async (server, id) => (await server.adapter.open(server, id)).findLast((m) => m.role === "assistant");

/** Alternating questions and Markdown answers; the last message ends in `marker`. */
export function conversation(length, marker) {
  const answer = (i) => range(120).slice(40, 110).map((at) => markdownChunk(i * 120 + at)).join("");
  return range(length).map((i) => ({
    role: i % 2 ? "assistant" : "user",
    text: (i % 2 ? answer(i) : `Question ${i}: why does this function fail on an empty input?`) + (i === length - 1 ? `\n\n${marker}` : ""),
  }));
}
export const SEED_EPOCH = Date.UTC(2025, 0, 1);
export const seedLong = (server, length) => server.adapter.seed(server, conversation(length, "THE-LAST-ONE"), SEED_EPOCH);
