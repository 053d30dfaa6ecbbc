import "./access.css";
import { Lock } from "lucide";
import type { ComponentChildren } from "preact";
import { useLocation } from "preact-iso/router";
import { EmptyState } from "../../ui/States";
import { useMe } from "../../ui/session";
import { Centred, Page, PageBody } from "../parts/Page";
import { PageTabs } from "../parts/PageTabs";
import { AuditLog } from "./AuditLog";
import { GroupPage } from "./GroupPage";
import { Groups } from "./Groups";
import { UserPage } from "./UserPage";
import { Users } from "./Users";

function tab(id: string, label: string, card: ComponentChildren) {
  return { id, label, panel: <PageBody>{card}</PageBody> };
}

export function AccessPage() {
  const { user, group } = useLocation().query;
  if (!useMe().is_admin) {
    return (
      <Centred title="Access">
        <EmptyState title="Only administrators manage access" icon={Lock}>
          Your own tokens are in the menu under your name.
        </EmptyState>
      </Centred>
    );
  }
  if (user) return <UserPage name={user} />;
  if (group) return <GroupPage name={group} />;
  return (
    <Page title="Access" kind="access" subtitle="Who may see and change what">
      <PageTabs
        label="Access"
        tabs={[
          tab("users", "Users and services", <Users />),
          tab("groups", "Groups", <Groups />),
          tab("audit", "Audit log", <AuditLog />),
        ]}
      />
    </Page>
  );
}
