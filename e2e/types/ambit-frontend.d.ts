/** The glue that wasm-bindgen writes at build time. It fetches and runs the client. */
export default function start(): Promise<unknown>;
