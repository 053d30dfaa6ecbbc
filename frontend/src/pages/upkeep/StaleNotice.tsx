import { REFRESH_MS, usePolling } from "../../api/usePolling";
import { useResource } from "../../api/useResource";
import { Gaps } from "../../ui/Gaps";
import { Card } from "../parts/Card";
import { RecoveryPlan } from "./Recovery";

const UNSEEN = {
  kind: "hidden",
  message: "Cannot tell whether it is stale: you may not see all that it is made from.",
  line: null,
};

/** Shows nothing for a dataset that is known to have no failure, on it or upstream. */
export function StaleNotice({ id }: { id: string }) {
  const health = useResource("failures", { anchor: id });
  const { data } = health;
  const isFailing = !!data && data.failures.length + data.assertions.length > 0;
  usePolling(health, isFailing, REFRESH_MS);
  if (!data) return null;
  if (!isFailing) {
    // Other gaps are listed with the related datasets.
    const isHidden = data.gaps.some(({ kind }) => kind === "hidden");
    return isHidden ? <Gaps gaps={[UNSEEN]} /> : null;
  }
  return (
    <Card title={data.failures.length > 0 ? "Stale after a failure" : "Failed assertions"}>
      <RecoveryPlan health={data} />
    </Card>
  );
}
