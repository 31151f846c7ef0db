// Run from the repository's root, so that it covers the page's scripts too.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "dist/", "**/node_modules/", "e2e/test-results/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-empty": ["error", { allowEmptyCatch: true }], "no-var": "error", "prefer-const": "error" } },
  { files: ["frontend/public/boot.js"], languageOptions: { globals: globals.browser } },
  { files: ["frontend/public/sw.js"], languageOptions: { globals: globals.serviceworker, sourceType: "script" } },
  { ignores: ["frontend/"], languageOptions: { globals: globals.node } },
  {
    // Tests hand functions to the browser, and Playwright reads a fixture's needs from its first parameter.
    files: ["e2e/**"],
    languageOptions: { globals: globals.browser },
    rules: { "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }] },
  },
];
