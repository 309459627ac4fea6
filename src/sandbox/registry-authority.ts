import { generateKeyPair, randomBytes, sign } from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import forge from "node-forge";
import { DAY_MS } from "../basics/time.js";

const NAME = "Camus registry proxy";
const SHA256_WITH_RSA = "1.2.840.113549.1.1.11";
const KEY_ID = "camus-registry-proxy";

type Keys = { publicKey: string; privateKey: string };

/** Only by ending TLS can the proxy tell a download from an upload. The key never leaves this process's memory. */
export class Authority {
  /** For sandboxes to trust. */
  readonly certificate: string;
  private readonly contexts = new LRUCache<string, SecureContext>({ max: 256, ttl: DAY_MS });

  private constructor(private readonly keys: Keys) {
    this.certificate = this.issue(NAME, 3650, [
      { name: "basicConstraints", cA: true, critical: true },
      { name: "keyUsage", keyCertSign: true, critical: true },
      { id: "2.5.29.14", value: `\x04\x14${KEY_ID}` },
    ]);
  }

  static async create(): Promise<Authority> {
    const keys = await promisify(generateKeyPair)("rsa", {
      modulusLength: 2048,
      publicKeyEncoding: { type: "spki", format: "pem" },
      privateKeyEncoding: { type: "pkcs8", format: "pem" },
    });
    return new Authority(keys);
  }

  contextFor(host: string): SecureContext {
    const known = this.contexts.get(host);
    if (known) return known;
    const cert = this.issue("Registry", 30, [
      { name: "subjectAltName", altNames: [isIP(host) ? { type: 7, ip: host } : { type: 2, value: host }] },
      { name: "extKeyUsage", serverAuth: true },
      // Python 3.13 refuses a chain without key identifiers.
      { name: "authorityKeyIdentifier", keyIdentifier: KEY_ID },
    ]);
    const context = createSecureContext({ key: this.keys.privateKey, cert });
    this.contexts.set(host, context);
    return context;
  }

  private issue(subject: string, days: number, extensions: object[]): string {
    const { asn1, pki } = forge;
    const cert = pki.createCertificate();
    cert.publicKey = pki.publicKeyFromPem(this.keys.publicKey);
    cert.serialNumber = `01${randomBytes(15).toString("hex")}`;
    cert.validity = { notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + days * DAY_MS) };
    cert.setSubject([{ name: "commonName", value: subject }]);
    cert.setIssuer([{ name: "commonName", value: NAME }]);
    cert.setExtensions(extensions);
    // Forge's own RSA is JavaScript, and would hold up the event loop.
    cert.signatureOid = cert.siginfo.algorithmOid = SHA256_WITH_RSA;
    const [signed] = pki.certificateToAsn1(cert).value as [forge.asn1.Asn1];
    const der = Buffer.from(asn1.toDer(signed).getBytes(), "binary");
    cert.signature = sign("sha256", der, this.keys.privateKey).toString("binary");
    return pki.certificateToPem(cert);
  }
}
