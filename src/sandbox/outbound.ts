import { readFileSync } from "node:fs";
import type { LookupFunction } from "node:net";
import { createSecureContext, rootCertificates } from "node:tls";
import { type Dispatcher, EnvHttpProxyAgent } from "undici";

/** A pool of connections that honours the host's proxy and certificate settings. */
export function openOutbound(env: NodeJS.ProcessEnv, lookup?: LookupFunction): Dispatcher {
  const extra = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].flatMap((file) => (file ? [readFileSync(file)] : []));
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
