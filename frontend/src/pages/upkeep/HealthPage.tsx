import { REFRESH_MS, usePolling } from "../../api/usePolling";
import { useResource } from "../../api/useResource";
import { Loaded } from "../../ui/States";
import { InsightsPage } from "../parts/InsightsPage";
import { PageBody } from "../parts/Page";
import { Findings } from "./Findings";

export function HealthPage() {
  const health = useResource("failures");
  usePolling(health, true, REFRESH_MS);
  return (
    <InsightsPage>
      <PageBody>
        <Loaded resource={health}>{(found) => <Findings health={found} />}</Loaded>
      </PageBody>
    </InsightsPage>
  );
}
