import { toast } from "./toast";

function copyBySelection(text: string): boolean {
  const focused = document.activeElement;
  const field = document.createElement("textarea");
  field.className = "visually-hidden";
  field.value = text;
  // Outside an open modal dialog nothing can be selected.
  (document.querySelector("dialog[open]") ?? document.body).append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  if (focused instanceof HTMLElement) focused.focus();
  return copied;
}

/** Resolves to whether it worked. Over plain HTTP, browsers withhold `navigator.clipboard`. */
export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyBySelection(text);
  }
}

/** Copies, and says so: `what` is "Link" for "Link copied". */
export async function copyWithToast(text: string, what: string): Promise<void> {
  if (await copyText(text)) toast(`${what} copied`);
  else toast("The browser refused to copy.", "error");
}
