import type { LockedModel } from "../../lock/locked-model.ts";
import type { Staged } from "../store.ts";

/** A model that is ready for the store, the name that it suggests, and what the lock says of its origin. */
export interface Found extends Pick<LockedModel, "name" | "from" | "source" | "revision"> {
  blobs: Staged[];
}
