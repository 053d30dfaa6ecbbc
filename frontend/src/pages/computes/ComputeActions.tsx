import { KeyRound, Pause, Play, Trash2 } from "lucide";
import { useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { api } from "../../api/client";
import type { ComputeDetail, ComputeToken } from "../../api/types";
import type { Resource } from "../../api/useResource";
import { FormDialog } from "../../ui/FormDialog";
import { Menu } from "../../ui/Menu";
import { toastError } from "../../ui/toast";
import { ComputeTokenDialog, SWITCH } from "./parts";

export function ComputeActions(props: {
  compute: ComputeDetail;
  resource: Resource<ComputeDetail>;
}) {
  const { compute, resource } = props;
  const { route } = useLocation();
  const [dialog, setDialog] = useState<"token" | "remove" | ComputeToken>();
  const path = `computes/${compute.id}` as const;
  const close = () => setDialog(undefined);

  const toggle = () =>
    api
      .patch(path, { changes: { [SWITCH]: String(!compute.capturing) } })
      .then(resource.set, toastError);
  const replaceToken = async () => {
    setDialog(await api.post(`${path}/token`, {}));
    resource.reload();
  };
  const askForToken = () => {
    // Someone may have made a token since, which the dialog must warn of.
    resource.reload();
    setDialog("token");
  };
  const remove = async () => {
    await api.delete(path, { version: compute.version });
    route("/computes");
  };
  const items = [
    compute.capturing
      ? { label: "Turn capture off", icon: Pause, onSelect: toggle }
      : { label: "Turn capture on", icon: Play, onSelect: toggle },
    { label: "New token", icon: KeyRound, onSelect: askForToken },
    { label: "Remove", icon: Trash2, onSelect: () => setDialog("remove") },
  ];
  return (
    <>
      <Menu label="Actions" variant="primary" items={items} />
      {dialog === "token" && (
        <FormDialog title="New token" action="Create token" onSubmit={replaceToken} onClose={close}>
          <p class="dialog-text">
            It only sends this compute's events, with your privileges.
            {compute.has_token && " The token that the cluster has now stops working."}
          </p>
        </FormDialog>
      )}
      {typeof dialog === "object" && <ComputeTokenDialog token={dialog.token} onClose={close} />}
      {dialog === "remove" && (
        <FormDialog
          title={`Remove ${compute.name}?`}
          action="Remove"
          danger
          onSubmit={remove}
          onClose={close}
        >
          <p class="dialog-text">Its token stops working. Its runs and their lineage stay.</p>
        </FormDialog>
      )}
    </>
  );
}
