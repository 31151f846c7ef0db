import path from "node:path";

/** How to start a real MCP server with a dozen tools, `echo` among them. */
export const everything = {
  command: process.execPath,
  args: [path.join(import.meta.dirname, "../node_modules/@modelcontextprotocol/server-everything/dist/index.js"), "stdio"],
};
