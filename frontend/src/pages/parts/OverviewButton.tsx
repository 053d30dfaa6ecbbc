import { Network } from "lucide";
import { overviewPath, type Subject } from "../../paths";
import { LinkButton } from "../../ui/Button";

export function OverviewButton({ of }: { of?: Subject }) {
  return (
    <LinkButton icon={Network} href={overviewPath(of)}>
      Lineage overview
    </LinkButton>
  );
}
