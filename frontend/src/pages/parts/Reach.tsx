import { Waypoints } from "lucide";
import type { Impact } from "../../api/types";
import { useResource } from "../../api/useResource";
import { lineagePath } from "../../paths";
import { LinkButton } from "../../ui/Button";
import { Gaps } from "../../ui/Gaps";
import { ErrorState } from "../../ui/States";
import { formatCount } from "../../ui/text";
import { Card } from "./Card";

const isPartial = (answer?: Impact) =>
  answer?.gaps.some(({ kind }) =>
    ["hidden", "unread_mention", "unassigned_connection"].includes(kind),
  );

/** How many datasets lie upstream and downstream, at any distance. */
export function Reach({ id }: { id: string }) {
  const { data, error, reload } = useResource("impact", { anchor: id, limit: 0 });
  const total = (count: number) => formatCount(count) + (isPartial(data) ? "+" : "");
  const explore = (
    <LinkButton small variant="ghost" icon={Waypoints} href={lineagePath(id)}>
      Explore
    </LinkButton>
  );
  return (
    <Card title="Related datasets" tools={explore}>
      {error ? (
        <ErrorState error={error} onRetry={reload} />
      ) : (
        <dl class="figures">
          <div>
            <dt>Upstream</dt>
            <dd>{data ? total(data.totals.upstream) : "…"}</dd>
          </div>
          <div>
            <dt>Downstream</dt>
            <dd>{data ? total(data.totals.downstream) : "…"}</dd>
          </div>
        </dl>
      )}
      <Gaps gaps={data?.gaps ?? []} />
    </Card>
  );
}
