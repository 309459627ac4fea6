import { foundry } from "./foundry.js";
import { go } from "./go.js";
import { node } from "./node.js";
import { python } from "./python.js";
import { rust } from "./rust.js";

export const STACKS = [node, python, rust, go, foundry];
