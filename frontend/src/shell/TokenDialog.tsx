import { Tokens } from "../pages/access/Tokens";
import { Dialog } from "../ui/Dialog";
import { useMe } from "../ui/session";

export function TokenDialog({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="API tokens" onClose={onClose} wide>
      <Tokens title="Yours" user={useMe().username} />
    </Dialog>
  );
}
