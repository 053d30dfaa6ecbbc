import { useState } from "preact/hooks";
import { toastError } from "./toast";

/** Runs one write at a time. A failure becomes a toast, unless `onError` takes it. */
export function useAction<Args extends unknown[]>(
  action: (...args: Args) => Promise<void>,
  onError: (error: unknown) => void = toastError,
) {
  const [busy, setBusy] = useState(false);
  const run = (...args: Args) => {
    if (busy) return;
    setBusy(true);
    action(...args)
      .catch(onError)
      .finally(() => setBusy(false));
  };
  return { run, busy };
}
