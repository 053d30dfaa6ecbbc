import type { Ref } from "../../api/types";

export interface Compute extends Ref {
  workspace: Ref;
  capturing: boolean;
  spark_conf: Record<string, string>;
  spark_conf_text: string;
  /** The keys whose secrets were not kept. */
  withheld: string[];
  created_at: string;
  last_event_at: string | null;
  turned_away: number;
  last_turned_away_at: string | null;
  can_modify: boolean;
  has_token: boolean;
  acts_as: string | null;
}

export const SWITCH = "spark.aidp.lineage.enabled";
