import "./shell.css";
import { LocationProvider } from "preact-iso/router";
import { useLoad } from "../api/useResource";
import { Loaded } from "../ui/States";
import { loadSession } from "../ui/session";
import { Toasts } from "../ui/toast";

export function App() {
  const session = useLoad("session", loadSession);
  return (
    <LocationProvider>
      <Loaded resource={session}>{() => <main class="shell-main" />}</Loaded>
      <Toasts />
    </LocationProvider>
  );
}
