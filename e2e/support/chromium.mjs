import fs from "node:fs";
import path from "node:path";

/** $CHROMIUM, or one on PATH. Without either it is undefined, and Playwright uses its own. */
export function chromiumPath() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return process.env.CHROMIUM || candidates.find((file) => fs.existsSync(file));
}
