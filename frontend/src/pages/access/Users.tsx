import { Plus } from "lucide";
import { useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { api } from "../../api/client";
import type { NewUser, User } from "../../api/types";
import { usePaged } from "../../api/usePaged";
import { principalPath } from "../../paths";
import { Button } from "../../ui/Button";
import { Choices } from "../../ui/Choices";
import { FormDialog, textOf } from "../../ui/FormDialog";
import { Moment } from "../../ui/Moment";
import { Card } from "../parts/Card";
import { useTextFilter } from "../parts/filters";
import { NoMatch, PagedList, Table, type TableColumn } from "../parts/Table";
import { NameField, nameLinks, PrincipalLink } from "./principals";
import { PrivilegeBadge } from "./privileges";
import { SignInLinkDialog } from "./SignInLinkDialog";

const TYPES = [
  { value: "user", label: "User", hint: "A person, who signs in with a password" },
  { value: "service", label: "Service", hint: "A program, which has only tokens" },
];

export function UserStatus({ user }: { user: User }) {
  if (!user.is_active) return <span class="badge badge-danger">Disabled</span>;
  if (user.kind === "user" && !user.has_password) return <span class="badge">No password</span>;
  return <span class="badge badge-success">Active</span>;
}

export function Super({ user }: { user: User }) {
  const badge = <PrivilegeBadge privilege="SUPER" />;
  if (user.is_admin) return badge;
  if (user.super_groups.length === 0) return null;
  return (
    <span>
      {badge} <span class="muted">through {user.super_groups.join(", ")}</span>
    </span>
  );
}

const COLUMNS: TableColumn<User>[] = [
  { heading: "Name", cell: (user) => <PrincipalLink principal={user} /> },
  { heading: "Status", cell: (user) => <UserStatus user={user} /> },
  {
    heading: "Administrator",
    cell: (user) => <Super user={user} />,
  },
  { heading: "Groups", cell: ({ groups }) => nameLinks("group", groups) },
  {
    heading: "Last sign-in",
    layout: "end",
    cell: ({ last_sign_in_at: at }) => at && <Moment at={at} ago />,
  },
];

/** Opens the new user's page afterwards, because they see nothing until they get a grant. */
function AddUserDialog({ onClose }: { onClose: () => void }) {
  const { route } = useLocation();
  const [added, setAdded] = useState<NewUser>();
  if (added?.link) {
    const open = () => route(principalPath(added));
    return <SignInLinkDialog name={added.name} link={added.link} onClose={open} />;
  }
  const add = async (fields: FormData) => {
    const user = await api.post("users", {
      name: textOf(fields, "name").trim(),
      is_service: fields.get("kind") === "service",
      is_admin: fields.has("is_admin"),
    });
    if (user.link) setAdded(user);
    else route(principalPath(user));
  };
  return (
    <FormDialog title="Add a user or service" action="Add" onSubmit={add} onClose={onClose}>
      <NameField placeholder="ana, or spark-prod" />
      <Choices legend="Type" name="kind" choices={TYPES} />
      <label class="check">
        <input type="checkbox" name="is_admin" />
        Grant SUPER, to see and change everything
      </label>
    </FormDialog>
  );
}

export function Users() {
  const { text, field } = useTextFilter("Find user or service");
  const list = usePaged("users", { q: text });
  const [adding, setAdding] = useState(false);
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      Add user or service
    </Button>
  );
  return (
    <Card title="Users and services" count={list.data?.count} tools={[field, add]} flush>
      <PagedList list={list} empty={<NoMatch />}>
        {(users) => <Table columns={COLUMNS} rows={users} rowKey={({ name }) => name} />}
      </PagedList>
      {adding && <AddUserDialog onClose={() => setAdding(false)} />}
    </Card>
  );
}
