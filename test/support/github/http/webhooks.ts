import { createHmac, randomUUID } from "node:crypto";
import { request } from "node:http";
import { repoShape, userShape } from "../shapes/accounts.js";
import { fullName, type Json, nodeId, type Repo } from "../state/model.js";
import type { World } from "../state/world.js";
import { isRepo, type RepoName } from "./faults.js";
import { payloadProblem } from "./spec.js";

/** One attempt to deliver an event. */
export interface Delivery {
  /** Nineteen digits: too large for a number. */
  id: string;
  guid: string;
  event: string;
  action: string;
  repo?: string;
  payload: Json;
  redelivery: boolean;
  time: number;
  /** The receiver's answer: 0 when there was none, and undefined while held or under way. */
  status?: number;
  durationMs?: number;
}

export interface DeliveryFilter {
  repo?: RepoName;
  /** `issue_comment` or `issue_comment.created`. */
  event?: string;
  times?: number;
}

const ALWAYS_SENT = ["installation", "installation_repositories"];
const LOOPBACK = /^http:\/\/(127\.0\.0\.1|localhost|\[::1\])[:/]/;

/** Signs and sends events: in order per repository unless a test says otherwise, and never twice by itself. */
export class Webhooks {
  readonly deliveries: Delivery[] = [];
  readonly #world: World;
  readonly #rules = new Set<{ filter: DeliveryFilter; left: number; divert: (delivery: Delivery) => void }>();
  readonly #lanes = new Map<string | undefined, Promise<void>>();
  readonly #open = new Set<() => void>();
  #closed = false;

  constructor(world: World) {
    this.#world = world;
  }

  send(event: string, fields: Json, sender: string, repo?: Repo) {
    const world = this.#world;
    world.changed(repo);
    if (repo && !repo.installation) return;
    const checks = event.startsWith("check_") && world.app.permissions.checks === "write";
    if (!checks && !ALWAYS_SENT.includes(event) && !world.app.events.includes(event)) return;
    const where = repo?.installation && {
      repository: repoShape(repo),
      installation: { id: repo.installation.id, node_id: nodeId("IN", repo.installation.id) },
    };
    const text = JSON.stringify({ ...fields, ...where, sender: userShape(world, sender) });
    if (Buffer.byteLength(text) > 25 * 1024 * 1024) return;
    const payload = JSON.parse(text);
    const problem = world.validate && payload.pull_request?.head.repo !== null && payloadProblem(event, payload);
    if (problem) world.violate(`Simulator: ${event}.${payload.action} payload: ${problem}`);
    this.#route(
      this.#record({ guid: randomUUID(), event, action: payload.action, repo: repo && fullName(repo), payload }),
    );
  }

  redeliver(delivery: Delivery) {
    this.#route(this.#record(delivery, true));
  }

  /** Keeps matching deliveries back until `release` sends them or `drop` loses them. */
  hold(filter: DeliveryFilter) {
    const held: Delivery[] = [];
    const stop = this.#divert(filter, (delivery) => held.push(delivery));
    return {
      held,
      release: (order: "sent" | "reversed" | ((held: Delivery[]) => Delivery[]) = "sent") => {
        stop();
        const batch = held.splice(0);
        if (order === "reversed") batch.reverse();
        // One lane, so that the order holds across repositories too.
        for (const delivery of typeof order === "function" ? order(batch) : batch)
          this.#queue(delivery, batch[0]!.repo);
        return this.settled();
      },
      drop: () => {
        stop();
        for (const delivery of held.splice(0)) delivery.status = 0;
      },
    };
  }

  drop(filter: DeliveryFilter) {
    return this.#divert(filter, (delivery) => {
      delivery.status = 0;
    });
  }

  duplicate(filter: DeliveryFilter) {
    return this.#divert(filter, (delivery) => {
      this.#queue(delivery);
      this.#queue(this.#record(delivery));
    });
  }

  async settled() {
    while (this.#lanes.size > 0) await Promise.all(this.#lanes.values());
  }

  close() {
    this.#closed = true;
    for (const cut of this.#open) cut();
    return this.settled();
  }

  #divert(filter: DeliveryFilter, divert: (delivery: Delivery) => void) {
    const rule = { filter, left: filter.times ?? Infinity, divert };
    this.#rules.add(rule);
    return () => void this.#rules.delete(rule);
  }

  #record({ guid, event, action, repo, payload }: Omit<Delivery, "id" | "redelivery" | "time">, redelivery = false) {
    const id = `${3_804_004_623_172_239_001n + BigInt(this.deliveries.length)}`;
    const delivery: Delivery = { id, guid, event, action, repo, payload, redelivery, time: this.#world.now() };
    this.deliveries.push(delivery);
    return delivery;
  }

  #route(delivery: Delivery) {
    const names = [undefined, delivery.event, `${delivery.event}.${delivery.action}`];
    const rule = [...this.#rules].find(
      ({ filter, left }) => left > 0 && names.includes(filter.event) && isRepo(filter.repo, delivery.repo),
    );
    if (!rule) return this.#queue(delivery);
    rule.left--;
    return rule.divert(delivery);
  }

  #queue(delivery: Delivery, lane = delivery.repo) {
    const url = this.#world.app.webhookUrl;
    const turn = (this.#lanes.get(lane) ?? Promise.resolve()).then(async () => {
      const start = performance.now();
      delivery.status = LOOPBACK.test(url) && !this.#closed ? await this.#post(url, delivery) : 0;
      delivery.durationMs = performance.now() - start;
      if (this.#lanes.get(lane) === turn) this.#lanes.delete(lane);
      this.#world.changes.emit("change", delivery.repo);
    });
    this.#lanes.set(lane, turn);
  }

  #post(url: string, { event, guid, payload }: Delivery) {
    const body = JSON.stringify(payload);
    const headers = {
      "content-type": "application/json",
      "user-agent": "GitHub-Hookshot/simulated",
      "x-github-event": event,
      "x-github-delivery": guid,
      "x-github-hook-id": "1",
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.#world.app.secret).update(body).digest("hex")}`,
    };
    return new Promise<number>((resolve) => {
      const sent = request(url, { method: "POST", headers, agent: false, timeout: 10_000 });
      const cut = () => sent.destroy();
      this.#open.add(cut);
      sent.on("response", (response) => resolve(response.resume().statusCode ?? 0));
      sent.on("timeout", cut).on("error", () => resolve(0));
      sent.on("close", () => this.#open.delete(cut)).end(body);
    });
  }
}
