import { Page, PageBody } from "../parts/Page";
import { ComputeList } from "./ComputeList";

export function ComputesPage() {
  return (
    <Page
      title="Computes"
      kind="compute"
      crumbs={[{ label: "Workflows", href: "/workflows" }]}
      subtitle="Spark clusters whose work is captured"
    >
      <PageBody>
        <ComputeList />
      </PageBody>
    </Page>
  );
}
