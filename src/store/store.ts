import type { Redis } from "ioredis";
import { Activity } from "./activity.js";
import { Catalog } from "./catalog.js";
import { Changes } from "./changes.js";
import { Files } from "./files.js";
import { Journal } from "./journal.js";
import { Notes } from "./notes.js";

/** Everything that Camus remembers, in one Redis. */
export class Store {
  readonly journal: Journal;
  readonly catalog: Catalog;
  readonly files: Files;
  readonly notes: Notes;
  readonly activity: Activity;
  readonly changes: Changes;

  constructor(readonly redis: Redis) {
    this.journal = new Journal(redis);
    this.catalog = new Catalog(redis);
    this.files = new Files(redis);
    this.notes = new Notes(redis);
    this.activity = new Activity(this.notes);
    this.changes = new Changes(redis);
  }

  close(): void {
    this.changes.close();
    this.redis.disconnect();
  }
}
