import { defineConfig } from "@playwright/test";
import { chromiumPath } from "./support/chromium.mjs";

export default defineConfig({
  testDir: "specs",
  forbidOnly: true,
  fullyParallel: true,
  // One browser and one development server keep two cores busy.
  workers: "50%",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: chromiumPath(),
      // No test leaves this machine. `ambit.test` is a name for it that is not a secure context.
      args: ["--disable-gpu", "--no-proxy-server", "--host-resolver-rules=MAP ambit.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    },
  },
});
