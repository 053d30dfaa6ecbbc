import { Loaded } from "../../ui/States";
import { useModule } from "../../ui/useModule";
import { InsightsPage } from "../parts/InsightsPage";

export function PreflightPage() {
  // The editor is large, so it is loaded only here.
  const module = useModule(() => import("./Proposal"));
  return (
    <InsightsPage>
      <Loaded resource={module}>{({ Proposal }) => <Proposal />}</Loaded>
    </InsightsPage>
  );
}
