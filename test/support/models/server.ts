import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { anthropic } from "./anthropic.js";
import { openai } from "./openai.js";
import { type Call, type Marker, type Roles, roleOf, Script, type Turn } from "./script.js";
import type { Conversation, Move, Wire, WireEvent } from "./wire.js";

const WIRES: Record<string, Wire> = { "/v1/messages": anthropic, "/v1/responses": openai };
const DEFAULT_USAGE = { input: 100, output: 20, cacheRead: 0, cacheWrite: 0 };

type Run = { id: string; call: Call; turn: Promise<Turn> };
export type Models = Awaited<ReturnType<typeof startModels>>;

/** Both vendors' inference APIs on loopback, playing scripts for the real CLIs. */
export async function startModels() {
  const scripts = [new Script("", {})];
  const runs = new Map<string, Run>();

  function runOf(request: IncomingMessage, { schema, results, ...seen }: Conversation): Run {
    // The gateway names each run of a CLI. Without it, a run is one prompt in one session.
    const key = String(request.headers["x-camus-call"] ?? seen.session + seen.prompt);
    let run = runs.get(key);
    if (!run) {
      const role = roleOf(schema);
      const script = scripts.findLast((candidate) => candidate.matches({ ...seen, role }))!;
      const call: Call = { ...seen, role, index: script.callsOf(role).length, outputs: [] };
      script.calls.push(call);
      run = { id: randomBytes(8).toString("hex"), call, turn: script.turnFor(call) };
      runs.set(key, run);
    }
    run.call.outputs = results.filter(({ id }) => id.includes(`${run.id}_command`)).map(({ text }) => text);
    return run;
  }

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const listing = request.url === "/v1/models";
    const vendor = request.headers["anthropic-version"] ? anthropic : openai;
    const wire = listing ? vendor : WIRES[request.url!.split("?")[0]!];
    if (!wire) return sendJson(response, { status: 404, body: {} });
    const key = wire.keyOf(request.headers);
    if (key !== wire.key) return sendJson(response, wire.refusal(401, key));
    if (listing) return sendJson(response, { status: 200, body: { data: [] } });
    const body: any = await json(request);
    await play(wire, runOf(request, wire.read(body, request.headers)), body.stream, response);
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error) => {
      console.error("A model script failed", error);
      response.destroy();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    env: {
      ANTHROPIC_API_KEY: anthropic.key,
      ANTHROPIC_BASE_URL: url,
      OPENAI_API_KEY: openai.key,
      OPENAI_BASE_URL: `${url}/v1`,
    },
    /** Serves the conversations that match `marker`. Of several that match, the latest script wins. */
    script(marker: Marker, roles: Roles = {}): Script {
      scripts.push(new Script(marker, roles));
      return scripts.at(-1)!;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

async function play(wire: Wire, run: Run, streaming: boolean, response: ServerResponse) {
  const turn = await run.turn;
  const move = nextMove(run, turn);
  const fault = move.kind === "answer" ? turn.fault : undefined;
  if (fault === "hang") return;
  if (typeof fault === "number" || fault === "no_credit" || fault === "overflow") {
    if (turn.retryAfter !== undefined) response.setHeader("retry-after", turn.retryAfter);
    return sendJson(response, wire.refusal(fault, wire.key));
  }
  if (!streaming) {
    if (fault === "cut") response.destroy();
    else if (fault !== "stall") sendJson(response, { status: 200, body: wire.whole(move) });
    return;
  }

  const [opening, ...rest] = wire.events(move);
  response.writeHead(200, { "content-type": "text/event-stream" });
  await new Promise((flushed) => response.write(frame(opening!), flushed));
  if (run.call.outputs.length === 0 && turn.thinkMs) await think(turn.thinkMs, response);
  if (fault === "cut") response.destroy();
  else if (fault !== "stall") response.end(rest.map(frame).join(""));
}

function nextMove({ id, call }: Run, turn: Turn): Move {
  const common = { model: turn.servedBy ?? call.model, usage: { ...DEFAULT_USAGE, ...turn.usage } };
  const step = call.outputs.length;
  const command = [...writeCommands(turn.write ?? {}), ...(turn.run ?? [])][step];
  if (command !== undefined) {
    return {
      ...common,
      id: `${id}_command${step}`,
      kind: "command",
      command,
      workdir: turn.workdir ?? "/workspace",
      fromScript: turn.fromScript,
    };
  }
  const reply = typeof turn.reply === "function" ? turn.reply(call) : turn.reply;
  return { ...common, id: randomBytes(8).toString("hex"), kind: "answer", reply: turn.fault === "empty" ? "" : reply };
}

/** All the files in one shell command, which the kernel caps at 128 KiB: make larger files with `run`. */
function writeCommands(files: Record<string, string | null>): string[] {
  const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
  const commands = Object.entries(files).map(([path, content]) =>
    content === null
      ? `rm -f -- ${quote(path)}`
      : `mkdir -p -- ${quote(dirname(path))} && echo ${quote(Buffer.from(content).toString("base64"))} | base64 -d > ${quote(path)}`,
  );
  return commands.length > 0 ? [commands.join(" && ")] : [];
}

async function think(ms: number, response: ServerResponse) {
  const heartbeat = setInterval(() => response.write(frame({ type: "ping" })), 100).unref();
  await sleep(ms, undefined, { ref: false });
  clearInterval(heartbeat);
}

function frame(event: WireEvent): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}

function sendJson(response: ServerResponse, { status, body }: { status: number; body: object }) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
