import { useModule } from "../ui/useModule";
import { LoadedPage } from "./parts/Page";

export function OverviewPage() {
  // It draws with Cytoscape, which outweighs the rest of the app.
  const module = useModule(() => import("../overview/OverviewPage"));
  return <LoadedPage resource={module}>{({ OverviewPage: Page }) => <Page />}</LoadedPage>;
}
