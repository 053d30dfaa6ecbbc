import { signal } from "@preact/signals";
import { CircleAlert, CircleCheck } from "lucide";
import { toApiError } from "../api/client";
import { Icon } from "./Icon";

type Tone = "success" | "error";

const SHOWN_MS: Record<Tone, number> = { success: 4000, error: 8000 };

const shown = signal<{ message: string; tone: Tone }[]>([]);

export function toast(message: string, tone: Tone = "success"): void {
  const entry = { message, tone };
  shown.value = [...shown.value.filter((other) => other.message !== message), entry];
  setTimeout(() => {
    shown.value = shown.value.filter((other) => other !== entry);
  }, SHOWN_MS[tone]);
}

export function toastError(error: unknown): void {
  toast(toApiError(error).detail, "error");
}

/** Rendered once, by the shell. */
export function Toasts() {
  return (
    <div class="toasts" aria-live="polite">
      {shown.value.map(({ message, tone }) => (
        <div key={message} class={`toast toast-${tone}`}>
          <Icon icon={tone === "error" ? CircleAlert : CircleCheck} />
          {message}
        </div>
      ))}
    </div>
  );
}
