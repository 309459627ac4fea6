import { randomBytes, verify } from "node:crypto";
import type { Json, Repo, Token } from "../state/model.js";
import { Refusal } from "../state/refusal.js";
import type { World } from "../state/world.js";
import type { Incoming } from "./route.js";

const LEVELS = ["read", "write", "admin"];
const credential = ({ headers }: Incoming) => headers.authorization?.match(/^(?:token|bearer) (.+)$/i)?.[1] ?? "";

export const covers = (held: string | undefined, wanted: string) =>
  LEVELS.indexOf(held ?? "") >= LEVELS.indexOf(wanted);

/** Alternates between the old 40-character shape and the long one with dots. */
export function mintToken(world: World, token: Token) {
  const part = (size: number) => randomBytes(size).toString("base64url");
  const long = `ghs_${world.app.id}_eyJ${part(27)}.${part(285)}.${part(64)}`;
  const secret = world.tokens.size % 2 === 0 ? long : `ghs_${randomBytes(18).toString("hex")}`;
  world.tokens.set(secret, token);
  return secret;
}

export function liveToken(world: World, secret: string) {
  const token = world.tokens.get(secret);
  return token && token.expiresAt > world.now() && !token.installation.removed ? token : undefined;
}

export const reaches = (token: Token, repo: Repo) =>
  repo.installation === token.installation && (token.repositoryIds?.includes(repo.id) ?? true);

export function requireToken(request: Incoming) {
  if (!request.headers.authorization) throw new Refusal(401, "Requires authentication");
  const token = liveToken(request.world, credential(request));
  if (!token) throw new Refusal(401, "Bad credentials");
  return token;
}

function readJwt(world: World, jwt: string): Json | undefined {
  const [header, claims, signature = ""] = jwt.split(".");
  const signed = verify(
    "sha256",
    Buffer.from(`${header}.${claims}`),
    world.app.publicKey,
    Buffer.from(signature, "base64url"),
  );
  return signed ? JSON.parse(Buffer.from(claims!, "base64url").toString()) : undefined;
}

export function requireApp(request: Incoming) {
  const { app } = request.world;
  const claims = readJwt(request.world, credential(request));
  if (!claims) throw new Refusal(401, "A JSON web token could not be decoded");
  if (![`${app.id}`, app.clientId].includes(`${claims.iss}`)) throw new Refusal(404, "Integration not found");
  // The client signs by the real clock, whatever `advance` has done to the simulator's.
  const life = claims.exp - Date.now() / 1000;
  if (life > 600) throw new Refusal(401, "'Expiration time' claim ('exp') is too far in the future").breach();
  if (!(life > 0)) {
    throw new Refusal(
      401,
      "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires",
    );
  }
}

export function requireAccess(token: Token, repo: Repo, permissions: string[], level: "read" | "write") {
  const reached = reaches(token, repo);
  if (!reached && repo.private && !(repo.parent && reaches(token, repo.parent))) throw new Refusal(404, "Not Found");
  const granted = permissions.some((name) => covers(token.permissions[name], level));
  if (level === "read" ? granted || !reached : granted && reached) return;
  const accepted = permissions.map((name) => `${name}=${level}`).join("; ");
  const refusal = new Refusal(403, "Resource not accessible by integration").with({
    "x-accepted-github-permissions": accepted,
  });
  // An owner may withhold a permission; only one that the App never asked for, or narrowed away, is its own fault.
  const withheld = permissions.some(
    (name) => covers(repo.world.app.permissions[name], level) && !covers(token.installation.permissions[name], level),
  );
  throw reached && !withheld ? refusal.breach(`the token lacks ${accepted}`) : refusal;
}
