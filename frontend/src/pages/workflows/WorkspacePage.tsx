import type { Workspace } from "../../api/types";
import { useResource } from "../../api/useResource";
import { counted } from "../../ui/text";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { ProcessList } from "./ProcessList";

export function WorkspacePage({ id }: { id: string }) {
  const workspace = useResource<Workspace>(`workspaces/${id}`);
  return (
    <LoadedPage resource={workspace}>
      {({ name, process_count }) => (
        <Page
          title={name}
          kind="workspace"
          crumbs={[{ label: "Workflows", href: "/workflows" }]}
          subtitle={`Workspace · ${counted(process_count, "process", "processes")}`}
        >
          <PageBody>
            <ProcessList title="Jobs and notebooks" scope={{ workspace: id }} />
          </PageBody>
        </Page>
      )}
    </LoadedPage>
  );
}
