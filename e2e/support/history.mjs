// Long sessions are made through `ambit import pi`, which is far quicker than chatting.
import path from "node:path";

/** Stores a session of `length` messages, of which number N says "Question N" or "Answer N", and gives its id. */
export async function longSession(ambit, length) {
  const id = "0198c0de-0000-7000-8000-000000000001";
  const timestamp = "2025-01-01T00:00:00.000Z";
  const messages = Array.from({ length }, (_, index) => {
    const text = index % 2 ? `Answer ${index}.\n\n- one\n- two\n\n\`\`\`\ncode\n\`\`\`` : `Question ${index}.`;
    const message = { role: index % 2 ? "assistant" : "user", content: [{ type: "text", text }], stopReason: "stop" };
    return { type: "message", id: `e${index}`, parentId: index ? `e${index - 1}` : null, timestamp, message };
  });
  const lines = [{ type: "session", version: 3, id, timestamp, cwd: ambit.cwd }, ...messages].map((line) => JSON.stringify(line));
  ambit.write(path.join(ambit.home, "pi/sessions/project/long.jsonl"), `${lines.join("\n")}\n`);
  await ambit.stop();
  ambit.command("import", "pi", path.join(ambit.home, "pi"));
  await ambit.start();
  return id;
}
