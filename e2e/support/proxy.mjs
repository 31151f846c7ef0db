import http from "node:http";
import net from "node:net";

/**
 * A reverse proxy that serves `ambit` under `prefix`, and passes the Host header on as nginx is usually told to.
 * `rewrite(path, body)` may change what a GET answers.
 */
export async function startProxy(listen, ambit, { prefix = "", rewrite } = {}) {
  const proxy = await listen((request, response) => {
    if (!request.url.startsWith(`${prefix}/`)) return response.writeHead(404).end();
    const path = request.url.slice(prefix.length);
    const headers = rewrite ? { ...request.headers, "accept-encoding": "identity", "if-none-match": '""' } : request.headers;
    const forwarded = http.request({ host: "127.0.0.1", port: ambit.port, method: request.method, path, headers }, async (answer) => {
      if (!rewrite) return answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      const body = Buffer.from(rewrite(path, Buffer.concat(await answer.toArray())));
      delete answer.headers["transfer-encoding"];
      response.writeHead(answer.statusCode, { ...answer.headers, "content-length": body.length }).end(body);
    });
    request.pipe(forwarded).on("error", () => response.writeHead(502).end());
  });
  proxy.on("upgrade", (request, client) => {
    const server = net.connect(ambit.port, "127.0.0.1");
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    server.write(`GET ${request.url.slice(prefix.length)} HTTP/1.1\r\n${headers.join("")}\r\n`);
    server.on("error", () => client.destroy()).pipe(client).on("error", () => server.destroy()).pipe(server);
  });
  return proxy.port;
}
