import { SecretDialog } from "../../ui/SecretDialog";

export function SignInLinkDialog(props: { name: string; link: string; onClose: () => void }) {
  const { name, link, onClose } = props;
  return (
    <SecretDialog title={`A link for ${name}`} label="Sign-in link" secret={link} onClose={onClose}>
      It signs {name} in once, to set a password.
    </SecretDialog>
  );
}
