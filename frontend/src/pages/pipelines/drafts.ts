import { readDraft } from "../../ui/drafts";

/** Stands for the ID of a pipeline that has never been saved. */
export const NEW = "new";

export const draftName = (id: string) => `pipeline:${id}`;
export const hasDraft = (id: string) => readDraft(draftName(id)) !== undefined;
