import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { TLSSocket } from "node:tls";
import { getStreamAsBuffer } from "get-stream";
import { request as send } from "undici";
import { pick } from "./headers.js";
import type { Authority } from "./registry-authority.js";
import type { Policy } from "./registry-policy.js";
import { onHost } from "./registry-settings.js";
import { bareHost } from "./registry-upstream.js";

const MAX_CONNECTIONS = 256;
const MAX_GIT_REQUEST_BYTES = 1024 * 1024;
const SILENCE_MS = 120_000;
const HEADERS_SENT = /^(accept(-encoding)?|user-agent|range|if-.*|cache-control|git-protocol|content-(type|encoding))$/;
const HEADERS_RETURNED =
  /^(content-.*|accept-ranges|etag|last-modified|cache-control|date|age|expires|vary|location|retry-after|x-checksum-.*)$/;

/** An HTTP proxy that lets through the downloads that its policy allows. */
export class DownloadServer {
  readonly http: Server;
  /** Each open tunnel, with the origin that it was opened for. */
  private readonly tunnels = new Map<Duplex, string>();

  constructor(
    private readonly policy: Policy,
    private readonly authority: Authority,
  ) {
    this.http = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      this.download(request, response).catch((error: NodeJS.ErrnoException) => {
        if (response.headersSent) response.destroy();
        else deny(response, 502, `the registry could not be reached (${error.code ?? "no answer"})`);
      });
    });
    this.http.maxConnections = MAX_CONNECTIONS;
    this.http.on("connect", (request, socket) => {
      socket.on("error", () => socket.destroy());
      this.tunnel(request, socket).catch(() => socket.destroy());
    });
  }

  closeTunnels(): void {
    for (const tunnel of this.tunnels.keys()) tunnel.destroy();
  }

  private async tunnel(request: IncomingMessage, socket: Duplex): Promise<void> {
    // Yarn asks for a tunnel even to a registry that speaks plain HTTP.
    const plain = new URL(`http://${request.url}`);
    const isPlain = this.policy.isRegistry(onHost(plain));
    const url = isPlain ? plain : new URL(`https://${request.url}`);
    if (this.tunnels.has(socket) || !(await this.policy.admits(onHost(url)))) {
      socket.end("HTTP/1.1 403 Not allowed by Camus\r\n\r\n", () => socket.destroy());
      return;
    }
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const inner = isPlain
      ? socket
      : new TLSSocket(socket, { isServer: true, secureContext: this.authority.contextFor(bareHost(url)) });
    this.tunnels.set(inner, url.origin);
    inner.once("close", () => this.tunnels.delete(inner));
    this.http.emit("connection", inner);
  }

  private async download(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const hungUp = new AbortController();
    response.once("close", () => response.writableFinished || hungUp.abort());
    const asked = URL.parse(request.url ?? "", this.tunnels.get(request.socket));
    if (!asked?.protocol.startsWith("http")) return deny(response, 400, "this is a proxy for HTTP downloads");
    const url = onHost(asked);
    const route = await this.policy.routeTo(url);
    if (!route) return deny(response, 403, `${url.host} is not a known registry, or a public host in \`network\``);
    // Git asks for its download with a POST.
    const isGitFetch = request.method === "POST" && url.pathname.endsWith("/git-upload-pack");
    if (request.method !== "GET" && request.method !== "HEAD" && !isGitFetch) {
      return deny(response, 405, "only downloads are allowed");
    }

    const reply = await send(url, {
      method: request.method,
      headers: { ...pick(request.headers, HEADERS_SENT), authorization: route.authorization },
      body: isGitFetch ? await getStreamAsBuffer(request, { maxBuffer: MAX_GIT_REQUEST_BYTES }) : null,
      dispatcher: route.dispatcher,
      signal: hungUp.signal,
      headersTimeout: SILENCE_MS,
      bodyTimeout: SILENCE_MS,
    });
    const { location } = reply.headers;
    const next = typeof location === "string" && URL.parse(location, url.href);
    if (next) this.policy.noteRedirect(next);
    // An error page may quote the credentials that it was sent.
    if (route.authorization && reply.statusCode >= 400) {
      await reply.body.dump();
      return deny(response, reply.statusCode, `${url.host} answered with HTTP ${reply.statusCode}`);
    }
    await pipeline(reply.body, response.writeHead(reply.statusCode, pick(reply.headers, HEADERS_RETURNED)));
  }
}

function deny(response: ServerResponse, status: number, why: string): void {
  response.writeHead(status, { "content-type": "text/plain" }).end(`Camus: ${why}.\n`);
}
