// The yardstick for intake: Probot, and one BullMQ add to the same Redis.
import { createServer } from "node:http";
import { Queue } from "bullmq";
import { createNodeMiddleware, createProbot } from "probot";

const queue = new Queue("bare", { connection: { path: process.argv[2] } });
const middleware = await createNodeMiddleware(
  (app) => app.on("issue_comment", ({ id, payload }) => queue.add("event", payload, { jobId: id })),
  { probot: createProbot(), webhooksPath: "/api/github/webhooks" },
);
const server = createServer(middleware).listen(0, "127.0.0.1", () => {
  console.log(JSON.stringify({ msg: "Listening", address: server.address() }));
  console.log(JSON.stringify({ msg: "Camus is ready" }));
});
