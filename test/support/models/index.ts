export * from "./replies.js";
export type { Call, Fault, Marker, Role, Roles, Script, Turn } from "./script.js";
export { type Models, startModels } from "./server.js";
