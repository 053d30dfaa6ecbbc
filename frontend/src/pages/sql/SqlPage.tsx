import { useModule } from "../../ui/useModule";
import { LoadedPage } from "../parts/Page";

export function SqlPage() {
  // The editor is large, so only this page loads it.
  const module = useModule(() => import("./Workbench"));
  return <LoadedPage resource={module}>{({ Workbench }) => <Workbench />}</LoadedPage>;
}
