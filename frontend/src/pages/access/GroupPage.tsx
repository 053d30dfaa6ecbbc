import { ShieldCheck, Trash2 } from "lucide";
import { useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { api } from "../../api/client";
import { useResource } from "../../api/useResource";
import { FormDialog } from "../../ui/FormDialog";
import { Menu } from "../../ui/Menu";
import { loadSession } from "../../ui/session";
import { counted } from "../../ui/text";
import { toast } from "../../ui/toast";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { GrantSuperDialog } from "./GrantSuperDialog";
import { Grants } from "./Grants";
import { Memberships } from "./Memberships";
import { GROUPS_CRUMB, groupRoute } from "./principals";

/** Asks anew, as the page may be older than another administrator's changes. */
function WhatGoes({ name }: { name: string }) {
  const members = useResource(groupRoute(name)).data?.members;
  const grants = useResource("grants", { principal: name }).data;
  return (
    <p class="dialog-text">
      {members &&
        grants &&
        `It has ${counted(members.length, "member")} and ${counted(grants.count, "grant")} now. `}
      Its grants are deleted, so its members lose those privileges. This cannot be undone.
    </p>
  );
}

function GroupActions({ name, onGranted }: { name: string; onGranted: () => void }) {
  const { route } = useLocation();
  const [dialog, setDialog] = useState<"super" | "remove">();
  const close = () => setDialog(undefined);
  const granted = () => {
    close();
    onGranted();
  };
  const remove = async () => {
    await api.delete(groupRoute(name));
    toast(`Removed ${name}`);
    // The signed-in user may have held SUPER through this group.
    await loadSession();
    route(GROUPS_CRUMB.href, true);
  };
  const items = [
    { label: "Grant SUPER", icon: ShieldCheck, onSelect: () => setDialog("super") },
    { label: "Remove group", icon: Trash2, onSelect: () => setDialog("remove") },
  ];
  return (
    <>
      <Menu label="Actions" variant="primary" items={items} />
      {dialog === "super" && <GrantSuperDialog name={name} onDone={granted} onClose={close} />}
      {dialog === "remove" && (
        <FormDialog
          title={`Remove ${name}?`}
          action="Remove"
          danger
          onSubmit={remove}
          onClose={close}
        >
          <WhatGoes name={name} />
        </FormDialog>
      )}
    </>
  );
}

export function GroupPage({ name }: { name: string }) {
  const resource = useResource(groupRoute(name));
  const [grantsVersion, setGrantsVersion] = useState(0);
  return (
    <LoadedPage resource={resource}>
      {(group) => (
        <Page
          title={name}
          kind="group"
          crumbs={[GROUPS_CRUMB]}
          subtitle={`Group · ${counted(group.members.length, "member")}`}
          actions={
            <GroupActions name={name} onGranted={() => setGrantsVersion(grantsVersion + 1)} />
          }
        >
          <PageBody
            aside={<Memberships of={group} names={group.members} onChanged={resource.reload} />}
          >
            <Grants key={grantsVersion} end={{ principal: name }} name={name} />
          </PageBody>
        </Page>
      )}
    </LoadedPage>
  );
}
