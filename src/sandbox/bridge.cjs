// Runs inside the sandbox, beside the command and never as its parent, so it has no say in the exit code.
// It reads its orders from stdin, writes "ready" or a cause to stdout, and closes stdout to let the launcher go on.

// CommonJS, because every sandbox would wait for the loader of ES modules.
const { closeSync, openSync, readFileSync, writeSync } = require("node:fs");
const { connect, createServer } = require("node:net");

/**
 * @typedef {{ port: number, socket: string }} Forward
 * @typedef {{ run: string, port: number }} Service
 * @typedef {{ forwards: Forward[], services: Service[], env: Record<string, string>, serviceWaitMs: number }} Orders
 */

/** @type {Orders} */
const orders = JSON.parse(readFileSync(0, "utf8"));

setUp().then(
  () => report("ready"),
  (error) => report(error.message),
);

/** @returns {Promise<void>} */
async function setUp() {
  await Promise.all(orders.forwards.map(forward));
  for (const service of orders.services) await start(service);
}

/**
 * @param {string} text
 * @returns {void}
 */
function report(text) {
  writeSync(1, text);
  closeSync(1);
  // Fill the gap, or the next socket would be taken for stdout.
  openSync("/dev/null", "w");
}

/**
 * @param {Forward} route
 * @returns {Promise<void>}
 */
function forward({ port, socket }) {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (inside) => {
    const outside = connect({ path: socket, allowHalfOpen: true });
    inside.on("error", () => outside.destroy()).pipe(outside);
    outside.on("error", () => inside.destroy()).pipe(inside);
  });
  return new Promise((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", resolve));
}

/**
 * @param {Service} service
 * @returns {Promise<void>}
 */
async function start({ run, port }) {
  const { spawn } = require("node:child_process");
  const child = spawn("/bin/sh", ["-c", `exec 2>&1\n${run}`], { env: orders.env, stdio: ["ignore", "pipe", "ignore"] });
  let log = "";
  let failed = false;
  child.stdout.on("data", (chunk) => {
    log = (log + chunk).slice(-2000);
  });
  // A service that exits with 0 may have left a daemon behind.
  child.on("close", (code) => {
    failed = code !== 0;
  });

  const deadline = Date.now() + orders.serviceWaitMs;
  while (!(await listens("127.0.0.1", port)) && !(await listens("::1", port))) {
    if (failed || Date.now() > deadline) {
      const how = failed ? `exited with ${child.exitCode ?? child.signalCode} before it listened` : "did not listen";
      throw new Error(`the service \`${run}\` ${how} on port ${port}\n${log}`);
    }
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/**
 * @param {string} host
 * @param {number} port
 * @returns {Promise<boolean>}
 */
function listens(host, port) {
  return new Promise((resolve) => {
    const probe = connect(port, host, () => {
      probe.destroy();
      resolve(true);
    }).on("error", () => resolve(false));
  });
}
