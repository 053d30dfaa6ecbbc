import { api } from "../../api/client";
import { FormDialog } from "../../ui/FormDialog";

export function GrantSuperDialog(props: { name: string; onDone: () => void; onClose: () => void }) {
  const { name, onDone, onClose } = props;
  const grant = () => api.post("grants", { privilege: "SUPER", principal: name }).then(onDone);
  return (
    <FormDialog title="Grant SUPER?" action="Grant SUPER" onSubmit={grant} onClose={onClose}>
      <p class="dialog-text">
        <strong>{name}</strong> will see and change everything, and manage everyone's access.
      </p>
    </FormDialog>
  );
}
