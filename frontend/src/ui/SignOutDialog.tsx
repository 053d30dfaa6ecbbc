import { FormDialog } from "./FormDialog";

export function SignOutDialog(props: { onSignOut: () => void; onClose: () => void }) {
  return (
    <FormDialog
      title="Sign out and discard your drafts?"
      action="Sign out"
      danger
      onSubmit={async () => props.onSignOut()}
      onClose={props.onClose}
    >
      <p class="dialog-text">
        This browser keeps what you have typed, such as the text of the SQL page. Signing out
        deletes it, so that the next person here cannot read it.
      </p>
    </FormDialog>
  );
}
