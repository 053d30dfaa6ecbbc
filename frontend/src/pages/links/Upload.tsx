import { CircleAlert } from "lucide";
import { useState } from "preact/hooks";
import { api, toApiError } from "../../api/client";
import type { BackgroundTaskLinkResult, LinkUpload } from "../../api/types";
import { useLoad } from "../../api/useResource";
import { Button } from "../../ui/Button";
import { Icon } from "../../ui/Icon";
import { Loading } from "../../ui/States";
import { counted } from "../../ui/text";
import { toastError } from "../../ui/toast";
import { useAction } from "../../ui/useAction";
import { useDebounced } from "../../ui/useDebounced";
import { Card } from "../parts/Card";
import { EncodingNotice, EncodingSelect, readAs } from "../parts/EncodingNotice";
import { Applying } from "./Applying";
import { Changes, PreviewDetails } from "./Preview";

/** Changing the name uploads the whole file again, so typing is debounced. */
const RENAME_DELAY_MS = 700;

interface UploadProps {
  file: File;
  onApplied: () => void;
  onClose: () => void;
}

/** One chosen file: its preview, and then its import. */
export function Upload({ file, onApplied, onClose }: UploadProps) {
  const [typed, setTyped] = useState<string>();
  const name = useDebounced(typed?.trim() ?? "", RENAME_DELAY_MS);
  const [createMissing, setCreateMissing] = useState(false);
  const [encoding, setEncoding] = useState("");
  const [task, setTask] = useState<BackgroundTaskLinkResult>();
  const query = { filename: file.name, name, create_missing: createMissing || null, encoding };
  const { data, error, loading, reload } = useLoad(
    JSON.stringify(query),
    (signal) => api.upload("links/uploads", file, query, signal),
    { keepPrevious: true },
  );
  const [wasStale, setStale] = useState(false);
  const apply = useAction(
    async ({ id, problems, version }: LinkUpload) => {
      const body = { skip_bad_rows: problems.length > 0, version };
      setTask(await api.post(`links/uploads/${id}/apply`, body));
    },
    (refusal) => {
      if (!toApiError(refusal).conflict) return toastError(refusal);
      setStale(true);
      reload();
    },
  );
  if (task) return <Applying started={task} onDone={onApplied} onClose={onClose} />;

  const isCurrent = !loading && name === (typed?.trim() ?? "");
  const badRows = new Set(data?.problems.map(({ file, row }) => `${row} ${file}`)).size;
  const encodings = data?.encodings.map((found) => readAs(found.file, found)).join(" ");
  const tools = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      {data && (
        <Button
          variant={badRows > 0 ? "default" : "primary"}
          disabled={!isCurrent || apply.busy || data.unchanged}
          onClick={() => apply.run(data)}
        >
          {badRows > 0 ? `Skip ${counted(badRows, "bad row")} and apply` : "Apply"}
        </Button>
      )}
    </>
  );
  return (
    <>
      <Card title={`Preview of ${file.name}`} tools={tools}>
        {error && (
          <p class="notice notice-refusal" role="alert">
            <Icon icon={CircleAlert} />
            {error.detail}
          </p>
        )}
        {wasStale && (
          <p class="notice" role="alert">
            <Icon icon={CircleAlert} />
            Not applied: the imported file of this name changed after your preview. This preview is
            new.
          </p>
        )}
        {!data && !error && <Loading label="Reading the file" />}
        {encodings && (
          <EncodingNotice message={encodings} chosen={encoding} onChoose={setEncoding} />
        )}
        {data && <Changes changes={data} />}
        {data && <Verdict preview={data} badRows={badRows} />}
        {(data || error) && (
          <div class="upload-options">
            <label class="field">
              Import as
              <input
                class="input"
                value={typed ?? data?.name ?? file.name}
                spellcheck={false}
                onInput={(event) => setTyped(event.currentTarget.value)}
              />
              <small>A later file of the same name replaces this one.</small>
            </label>
            {!encodings && (error?.status === 400 || encoding) && (
              <EncodingSelect chosen={encoding} onChoose={setEncoding} />
            )}
            {(badRows > 0 || createMissing) && (
              <label class="check">
                <input
                  type="checkbox"
                  checked={createMissing}
                  onChange={(event) => setCreateMissing(event.currentTarget.checked)}
                />
                Create unknown names, even those that resemble known ones
              </label>
            )}
          </div>
        )}
      </Card>
      {data && <PreviewDetails preview={data} />}
    </>
  );
}

function Verdict({ preview, badRows }: { preview: LinkUpload; badRows: number }) {
  const { name, source, replaces, unchanged, notes } = preview;
  const sentences = [
    badRows > 0 &&
      `${counted(badRows, "row")} cannot be applied. Fix the file and choose it again, or apply the rest.`,
    unchanged && "Applying this file would change nothing.",
    replaces &&
      !unchanged &&
      `This replaces the ${name} that was imported before. To keep both, import it under another name.`,
    source && `It defines the custom source ${source}.`,
    ...notes,
  ].filter((sentence) => typeof sentence === "string");
  return (
    <ul class="upload-verdict" aria-live="polite">
      {sentences.map((sentence) => (
        <li key={sentence}>{sentence}</li>
      ))}
    </ul>
  );
}
