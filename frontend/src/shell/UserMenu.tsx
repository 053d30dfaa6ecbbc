import { BookOpen, ChevronDown, KeyRound, LockKeyhole, LogOut, Monitor, Moon, Sun } from "lucide";
import { useRef, useState } from "preact/hooks";
import { csrfToken } from "../api/client";
import { discardAllDrafts, hasDrafts } from "../ui/drafts";
import { Icon } from "../ui/Icon";
import { Menu, type MenuItem } from "../ui/Menu";
import { SignOutDialog } from "../ui/SignOutDialog";
import { savePreferences, useMe } from "../ui/session";
import { toastError } from "../ui/toast";
import { TokenDialog } from "./TokenDialog";

const THEMES = [
  { theme: "system", label: "System", icon: Monitor },
  { theme: "light", label: "Light", icon: Sun },
  { theme: "dark", label: "Dark", icon: Moon },
] as const;

export function UserMenu() {
  const { username, has_password, preferences } = useMe();
  const [showsTokens, setShowsTokens] = useState(false);
  const signOutForm = useRef<HTMLFormElement>(null);
  const [asksFirst, setAsksFirst] = useState(false);
  const signOut = () => {
    discardAllDrafts();
    signOutForm.current?.submit();
  };

  const items: MenuItem[] = [
    { heading: "Theme" },
    ...THEMES.map(({ theme, label, icon }) => ({
      label,
      icon,
      checked: preferences.theme === theme,
      onSelect: () => savePreferences({ theme }).catch(toastError),
    })),
    "separator",
    { label: "API tokens", icon: KeyRound, onSelect: () => setShowsTokens(true) },
    { label: "API reference", icon: BookOpen, href: "/api/docs" },
    "separator",
    {
      label: has_password ? "Change password" : "Set password",
      icon: LockKeyhole,
      href: "/account/password",
    },
    {
      label: "Sign out",
      icon: LogOut,
      onSelect: () => (hasDrafts() ? setAsksFirst(true) : signOut()),
    },
  ];

  return (
    <div class="user-menu">
      <Menu label={`Account: ${username}`} items={items} variant="ghost" class="user-button">
        <span class="avatar" data-initial={[...username][0]} />
        <span class="truncate">{username}</span>
        <Icon icon={ChevronDown} size={14} />
      </Menu>
      <form ref={signOutForm} method="post" action="/sign-out" hidden>
        <input type="hidden" name="csrfmiddlewaretoken" value={csrfToken()} />
      </form>
      {asksFirst && <SignOutDialog onSignOut={signOut} onClose={() => setAsksFirst(false)} />}
      {showsTokens && <TokenDialog onClose={() => setShowsTokens(false)} />}
    </div>
  );
}
