import { useModule } from "../../ui/useModule";
import { LoadedPage } from "../parts/Page";

export function ConsolePage() {
  // The editor is large, so only the pages that have one load it.
  const module = useModule(() => import("./Console"));
  return <LoadedPage resource={module}>{({ Console }) => <Console />}</LoadedPage>;
}
