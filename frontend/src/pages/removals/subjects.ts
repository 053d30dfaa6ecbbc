import type { RemovalItem } from "../../api/types";
import type { Kind } from "../../ui/kinds";

export const REMOVED_PATH = "/removed";

export const kindOf = ({ kind }: RemovalItem): Kind => (kind === "process" ? "job" : kind);
