import "./removals.css";
import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { api, toApiError } from "../../api/client";
import type { RemovalEdge, RemovalEffects, RemovalItem } from "../../api/types";
import { useLoad } from "../../api/useResource";
import { refresh } from "../../tree/store";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { FormDialog, textOf } from "../../ui/FormDialog";
import { Gaps } from "../../ui/Gaps";
import { KindIcon } from "../../ui/KindIcon";
import { noneFound } from "../../ui/NoneFound";
import { Loading } from "../../ui/States";
import { formatCount } from "../../ui/text";
import { toast } from "../../ui/toast";
import { kindOf, REMOVED_PATH } from "./subjects";

const SHOWN_AT_FIRST = 8;

const item = (x: RemovalItem) => (
  <>
    <KindIcon kind={kindOf(x)} />
    {x.name} <span class="muted">in {x.namespace}</span>
  </>
);

const edge = ({ source, target, process }: RemovalEdge) => (
  <>
    {source ?? "No input"} → {target ?? "no output"}
    {process && <span class="muted"> by {process}</span>}
  </>
);

function Part({ title, lines }: { title: string; lines: ComponentChild[] }) {
  const [showsAll, setShowsAll] = useState(false);
  if (lines.length === 0) return null;
  return (
    <section class="removal-part">
      <h3>{title}</h3>
      <ul aria-label={title}>
        {(showsAll ? lines : lines.slice(0, SHOWN_AT_FIRST)).map((line, index) => (
          <li key={index}>{line}</li>
        ))}
        {lines.length > SHOWN_AT_FIRST && (
          <li>
            <button type="button" class="removal-more" onClick={() => setShowsAll(!showsAll)}>
              {showsAll ? "Show fewer" : `Show all ${formatCount(lines.length)}`}
            </button>
          </li>
        )}
      </ul>
    </section>
  );
}

function Preview({ effects }: { effects: RemovalEffects }) {
  const parts = Object.entries({
    "Goes with it": effects.also_removed.map(item),
    "Lineage that goes": effects.edges_removed.map(edge),
    "Comes back": effects.restored.map(item),
    "Lineage that comes back": effects.edges_restored.map(edge),
  });
  return (
    <>
      <p class="dialog-text">
        <strong>{effects.subject.name}</strong> leaves every page and answer, in the past too. It
        comes back if it is reported again, or if you undo this. Your data is not touched.
      </p>
      {parts.map(([title, lines]) => (
        <Part key={title} title={title} lines={lines} />
      ))}
      {parts.every(([, lines]) => lines.length === 0) && (
        <p class="dialog-text">
          {noneFound(effects, "Nothing else changes.", "anything else changes")}
        </p>
      )}
      <Gaps gaps={effects.gaps} />
    </>
  );
}

/** Shows what would go with a dataset or a process, and then removes it. */
export function RemoveDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const { route } = useLocation();
  const [wasOutdated, setOutdated] = useState(false);
  const title = "Remove from Headwater?";
  const preview = useLoad(id, (signal) =>
    api.post("removals", { name: id, dry_run: true }, signal),
  );
  if (!preview.data) {
    return (
      <Dialog title={title} wide onClose={onClose}>
        {preview.error ? (
          <p class="form-error" role="alert">
            {preview.error.detail}
          </p>
        ) : (
          <Loading label="Finding what goes with it" />
        )}
        <div class="dialog-actions">
          <Button onClick={onClose}>Cancel</Button>
        </div>
      </Dialog>
    );
  }
  const { subject, version } = preview.data;
  const remove = async (fields: FormData) => {
    try {
      await api.post("removals", { name: id, reason: textOf(fields, "reason"), version });
    } catch (error) {
      if (toApiError(error).status !== 409) throw error;
      setOutdated(true);
      preview.reload();
      return;
    }
    toast(`Removed ${subject.name}`);
    void refresh();
    route(REMOVED_PATH);
  };
  return (
    <FormDialog title={title} action="Remove" danger wide onSubmit={remove} onClose={onClose}>
      <Preview effects={preview.data} />
      <label class="field">
        Reason, for the audit log
        <input class="input" name="reason" maxLength={2000} />
      </label>
      {wasOutdated && (
        <p class="form-error" role="alert">
          Nothing was removed, as this has changed since the preview. Look at it again.
        </p>
      )}
    </FormDialog>
  );
}
