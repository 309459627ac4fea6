import { readFileSync } from "node:fs";
import type { LookupFunction } from "node:net";
import { createSecureContext, rootCertificates } from "node:tls";
import { type Dispatcher, EnvHttpProxyAgent, setGlobalDispatcher } from "undici";

/** A pool of connections that honours the host's proxy and certificate settings. */
export function openOutbound(env: NodeJS.ProcessEnv, lookup?: LookupFunction): Dispatcher {
  const extra = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"].flatMap((name) => readCertificates(name, env[name]));
  const trust = extra.length > 0 ? { secureContext: createSecureContext({ ca: [...rootCertificates, ...extra] }) } : {};
  return new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? "",
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? "",
    noProxy: env.no_proxy ?? env.NO_PROXY ?? "",
    connect: { ...trust, lookup },
    requestTls: trust,
    proxyTls: trust,
  });
}

/** GitHub is reached with Node's own `fetch`, which ignores the host's proxy unless it is told. */
export function routeFetch(env: NodeJS.ProcessEnv): void {
  setGlobalDispatcher(openOutbound(env));
}

function readCertificates(variable: string, file: string | undefined): Buffer[] {
  try {
    return file ? [readFileSync(file)] : [];
  } catch (cause) {
    throw new Error(`Cannot read the certificates in ${file}. Correct ${variable}.`, { cause });
  }
}
