import { Copy } from "lucide";
import { useState } from "preact/hooks";
import { api, toApiError } from "../api/client";
import type { NewToken } from "../api/types";
import { Button } from "../ui/Button";
import { copyText } from "../ui/clipboard";
import { Dialog } from "../ui/Dialog";
import { useAction } from "../ui/useAction";

const SCOPES = [
  { scope: "ingest", label: "Send events", hint: "For Spark, Airflow and other producers" },
  { scope: "read", label: "Read only", hint: "For scripts that query lineage" },
  { scope: "all", label: "Everything", hint: "All that you can do yourself" },
];

function TokenForm(props: { onCreated: (token: string) => void; onCancel: () => void }) {
  const [problem, setProblem] = useState<string>();
  const create = useAction(
    async (form: HTMLFormElement) => {
      const fields = Object.fromEntries(new FormData(form));
      props.onCreated((await api.post<NewToken>("tokens", fields)).token);
    },
    (error) => setProblem(toApiError(error).detail),
  );

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        create.run(event.currentTarget);
      }}
    >
      <label class="field">
        Name
        <input
          class="input"
          name="name"
          placeholder="What will use it"
          autocomplete="off"
          required
        />
      </label>
      <fieldset class="choices">
        <legend>Scope</legend>
        {SCOPES.map(({ scope, label, hint }, index) => (
          <label key={scope}>
            <input type="radio" name="scope" value={scope} defaultChecked={index === 0} />
            <span>
              {label}
              <small>{hint}</small>
            </span>
          </label>
        ))}
      </fieldset>
      {problem && (
        <p class="form-error" role="alert">
          {problem}
        </p>
      )}
      <div class="dialog-actions">
        <Button onClick={props.onCancel}>Cancel</Button>
        <Button type="submit" variant="primary" aria-disabled={create.busy}>
          Create token
        </Button>
      </div>
    </form>
  );
}

function selectAll(input: HTMLInputElement | null): void {
  input?.focus();
  input?.select();
}

function CreatedToken({ token, onClose }: { token: string; onClose: () => void }) {
  const [copied, setCopied] = useState(false);
  return (
    <>
      <p class="muted">Copy it now: it is not shown again. Send it as a bearer token.</p>
      <input ref={selectAll} class="input token" aria-label="Token" value={token} readOnly />
      <div class="dialog-actions">
        <Button icon={Copy} aria-live="polite" onClick={() => copyText(token).then(setCopied)}>
          {copied ? "Copied" : "Copy"}
        </Button>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </>
  );
}

export function TokenDialog({ onClose }: { onClose: () => void }) {
  const [token, setToken] = useState<string>();
  return (
    <Dialog title="New API token" onClose={onClose}>
      {token ? (
        <CreatedToken token={token} onClose={onClose} />
      ) : (
        <TokenForm onCreated={setToken} onCancel={onClose} />
      )}
    </Dialog>
  );
}
