/** The shapes of the routes that manage access. All but one's own tokens need an administrator. */
import type { Ref } from "./types";

/** GET principals?q=TEXT. No two have one name. */
export interface Principal {
  name: string;
  kind: "user" | "service" | "group";
}

/**
 * GET users?q=TEXT, users/NAME. PATCH takes `{is_admin, is_active}`; the last administrator stays.
 * POST users takes `{name, is_admin, is_service}`, and adds `link`: null for a service.
 */
export interface User extends Principal {
  /** In their own right, and not through a group. */
  is_admin: boolean;
  is_active: boolean;
  has_password: boolean;
  groups: string[];
  last_sign_in_at: string | null;
}

/** POST users/NAME/link: a one-time link to set a password. It ends the present one. */
export interface SignInLink {
  link: string;
}

/**
 * GET groups?q=TEXT, groups/NAME. POST groups takes `{name}`. DELETE groups/NAME.
 * POST groups/NAME/members takes `{user}`. DELETE groups/NAME/members/USER.
 */
export interface Group extends Principal {
  members: string[];
}

export type Privilege = "BROWSE" | "SELECT" | "MODIFY" | "SUPER";
export type GrantLevel = "source" | "catalog" | "schema" | "dataset" | "workspace";

/**
 * GET grants?object=LEVEL:ID lists those on it and above it; GET grants?principal=NAME, those held.
 * POST grants takes `{privilege, object: "LEVEL:ID", principal}`, with no object for SUPER.
 * DELETE grants/ID.
 */
export interface Grant {
  id: string;
  privilege: Privilege;
  principal: Principal;
  /** Null for SUPER, which holds on everything. */
  object: (Ref & { kind: GrantLevel }) | null;
  /** It is on something above the object that was asked about, or held through a group. */
  inherited: boolean;
}

/** GET tokens lists one's own live tokens; `user=NAME` another's. DELETE tokens/ID revokes one. */
export interface Token {
  id: string;
  name: string;
  user: string;
  scope: "all" | "ingest" | "read";
  sources: string[];
  created_at: string;
}

/** GET audit?q=TEXT, newest first. */
export interface AuditEntry {
  id: number;
  at: string;
  /** Null for a command on the server's own machine, and for a failed sign-in. */
  actor: string | null;
  /** Such as `grant`, `revoke`, `add user` or `lock out`. */
  action: string;
  detail: string;
}
