import { useResource } from "../../api/useResource";
import { useModule } from "../../ui/useModule";
import { LoadedPage } from "../parts/Page";
import { hasDraft, NEW } from "./drafts";

export function PipelinePage({ id }: { id: string }) {
  // The editor is large, so only this page loads it.
  const module = useModule(() => import("./PipelineEditor"));
  const resource = useResource(id === NEW ? null : `pipelines/${id}`);
  const editor = () => (
    <LoadedPage resource={module}>
      {({ PipelineEditor }) => <PipelineEditor id={id} resource={resource} />}
    </LoadedPage>
  );
  // The draft of a pipeline that someone has deleted can be saved as a new one.
  const isNew = id === NEW || (resource.error?.status === 404 && hasDraft(id));
  return isNew ? editor() : <LoadedPage resource={resource}>{editor}</LoadedPage>;
}
