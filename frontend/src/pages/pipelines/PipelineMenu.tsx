import {
  Calculator,
  CopyPlus,
  Download,
  EllipsisVertical,
  ListTree,
  RotateCw,
  Trash2,
} from "lucide";
import { useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { api, apiUrl } from "../../api/client";
import type { PipelineDetail } from "../../api/types";
import { pipelinePath } from "../../paths";
import { keepDraft } from "../../ui/drafts";
import { FormDialog, textOf } from "../../ui/FormDialog";
import { Icon } from "../../ui/Icon";
import { Menu, type MenuItem } from "../../ui/Menu";
import { download } from "../../ui/saveFile";
import { toast } from "../../ui/toast";
import { draftName } from "./drafts";

interface PipelineMenuProps {
  /** Undefined until it is first saved. */
  pipeline: PipelineDetail | undefined;
  /** The text in the editor, if it is not what was saved. */
  draft: string | undefined;
  onCalculate: () => void;
  onRefresh: () => void;
}

function columnLineagePath(dataset: string): string {
  return `/column-lineage?${new URLSearchParams({ dataset })}`;
}

function itemsOf(props: PipelineMenuProps, open: (dialog: "copy" | "delete") => void): MenuItem[] {
  const { pipeline, draft, onCalculate, onRefresh } = props;
  const unsaved = pipeline ? undefined : "Save the pipeline first";
  const edited = draft === undefined ? undefined : "Save your changes first";
  const locked = unsaved ?? (pipeline?.may_modify ? undefined : "You may not change this pipeline");
  const busy = pipeline?.state === "calculating" ? "It is being calculated" : undefined;
  const output = pipeline?.calculated_at && pipeline.writes.find(({ id }) => id)?.id;
  const noOutput = pipeline?.calculated_at ? "It writes no dataset" : "Calculate its lineage first";
  return [
    {
      label: "Calculate Lineage",
      icon: Calculator,
      refusal: locked ?? edited ?? busy,
      onSelect: onCalculate,
    },
    {
      label: "View Column Lineage",
      icon: ListTree,
      ...(output ? { href: columnLineagePath(output) } : { refusal: unsaved ?? noOutput }),
    },
    {
      label: "Download JSON",
      icon: Download,
      refusal: unsaved ?? edited,
      onSelect: () => download(apiUrl(`pipelines/${pipeline?.id}/download`)),
    },
    { label: "Refresh Metadata", icon: RotateCw, refusal: locked, onSelect: onRefresh },
    { label: "Save As", icon: CopyPlus, refusal: unsaved, onSelect: () => open("copy") },
    { label: "Delete", icon: Trash2, refusal: locked, onSelect: () => open("delete") },
  ];
}

export function PipelineMenu(props: PipelineMenuProps) {
  const { pipeline, draft } = props;
  const { route } = useLocation();
  const [dialog, setDialog] = useState<"copy" | "delete">();
  const close = () => setDialog(undefined);

  const copy = async ({ id }: PipelineDetail, fields: FormData) => {
    const body = { name: textOf(fields, "name"), definition: draft };
    const made = await api.post(`pipelines/${id}/copy`, body);
    keepDraft(draftName(id), undefined);
    toast(`Saved as ${made.name}`);
    route(pipelinePath(made.id));
  };
  const remove = async ({ id, name, version }: PipelineDetail) => {
    await api.delete(`pipelines/${id}`, { version });
    keepDraft(draftName(id), undefined);
    toast(`Deleted ${name}`);
    route("/pipelines");
  };
  return (
    <>
      <Menu label="Pipeline actions" class="button-icon" items={itemsOf(props, setDialog)}>
        <Icon icon={EllipsisVertical} />
      </Menu>
      {pipeline && dialog === "copy" && (
        <FormDialog
          title="Save As"
          action="Save copy"
          onSubmit={(fields) => copy(pipeline, fields)}
          onClose={close}
        >
          <label class="field">
            Name
            <input
              class="input"
              name="name"
              defaultValue={`${pipeline.name}_copy`}
              autocomplete="off"
              required
            />
          </label>
          <p class="dialog-text">
            The copy is independent, with lineage of its own.
            {draft !== undefined &&
              ` Your unsaved changes go to the copy, not to ${pipeline.name}.`}
          </p>
        </FormDialog>
      )}
      {pipeline && dialog === "delete" && (
        <FormDialog
          title={`Delete ${pipeline.name}?`}
          action="Delete"
          danger
          onSubmit={() => remove(pipeline)}
          onClose={close}
        >
          <p class="dialog-text">
            Its definition and its lineage are deleted. What other pipelines and jobs say about the
            same datasets stays.
          </p>
        </FormDialog>
      )}
    </>
  );
}
