import type { User } from "../../api/types";
import { useResource } from "../../api/useResource";
import { KINDS } from "../../ui/kinds";
import { Moment } from "../../ui/Moment";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { Grants } from "./Grants";
import { Memberships } from "./Memberships";
import { USERS_CRUMB, userRoute } from "./principals";
import { Tokens } from "./Tokens";
import { UserActions } from "./UserActions";
import { Super, UserStatus } from "./Users";

function subtitleOf({ kind, last_sign_in_at: at }: User) {
  if (kind === "service") return KINDS.service.label;
  if (!at) return "User · Has never signed in";
  return ["User · Signed in ", <Moment at={at} ago />];
}

export function UserPage({ name }: { name: string }) {
  const resource = useResource(userRoute(name));
  return (
    <LoadedPage resource={resource}>
      {(user) => (
        <Page
          title={name}
          kind={user.kind}
          crumbs={[USERS_CRUMB]}
          badges={[<UserStatus user={user} />, <Super user={user} />]}
          subtitle={subtitleOf(user)}
          actions={<UserActions user={user} onChanged={resource.reload} />}
        >
          <PageBody
            aside={<Memberships of={user} names={user.groups} onChanged={resource.reload} />}
          >
            <Grants
              end={{ principal: name }}
              name={name}
              // What a user holds changes with their groups and their SUPER.
              key={[user.is_admin, ...user.groups].join()}
              onChanged={resource.reload}
            />
            <Tokens user={name} />
          </PageBody>
        </Page>
      )}
    </LoadedPage>
  );
}
