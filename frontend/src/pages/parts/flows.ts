import type { FlowType } from "../../api/types";

/** "GROUP_BY" as "Group by". */
export function flowLabel(type: FlowType): string {
  return type.charAt(0) + type.slice(1).toLowerCase().replace("_", " ");
}
