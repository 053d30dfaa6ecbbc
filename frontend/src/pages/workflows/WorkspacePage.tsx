import { useResource } from "../../api/useResource";
import { counted } from "../../ui/text";
import { SecuredTabs } from "../access/SecuredTabs";
import { ComputeList } from "../computes/ComputeList";
import { OverviewButton } from "../parts/OverviewButton";
import { LoadedPage, Page, PageBody } from "../parts/Page";
import { ProcessList } from "./ProcessList";

export function WorkspacePage({ id }: { id: string }) {
  const workspace = useResource(`workspaces/${id}`);
  const panel = (
    <PageBody>
      <ProcessList title="Jobs and notebooks" scope={{ workspace: id }} />
      {workspace.data && <ComputeList workspace={workspace.data} />}
    </PageBody>
  );
  return (
    <LoadedPage resource={workspace}>
      {({ name, process_count }) => (
        <Page
          title={name}
          kind="workspace"
          actions={<OverviewButton of={{ kind: "workspace", id }} />}
          crumbs={[{ label: "Workflows", href: "/workflows" }]}
          subtitle={`Workspace · ${counted(process_count, "process", "processes")}`}
        >
          <SecuredTabs
            level="workspace"
            object={{ id, name }}
            tabs={[{ id: "overview", label: "Overview", panel }]}
          />
        </Page>
      )}
    </LoadedPage>
  );
}
