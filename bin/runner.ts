import { routeFetch } from "../src/sandbox/outbound.js";
import { openLog } from "./log.js";
import { runService } from "./service.js";
import { readSettings, requireSettings } from "./settings.js";

export async function runner(): Promise<void> {
  const settings = readSettings(process.env);
  requireSettings(settings, { webhooks: false, runner: true });
  routeFetch(settings.env);
  await runService(settings, openLog(settings), { runner: true });
}
