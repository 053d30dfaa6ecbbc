/** The signed-in user. A component that calls one of these hooks renders again on a change. */
import { signal } from "@preact/signals";
import { api } from "../api/client";
import type { Me, Preferences } from "../api/types";
import { applyTheme, rememberedTheme, rememberTheme, systemDark, type Theme } from "./theme";

const me = signal<Me | null>(null);
const theme = signal(applyTheme(rememberedTheme()));

function setMe(user: Me): void {
  rememberTheme(user.preferences.theme);
  theme.value = applyTheme(user.preferences.theme);
  me.value = user;
}

systemDark.addEventListener("change", () => {
  theme.value = applyTheme(me.value?.preferences.theme ?? "system");
});

/** No page is rendered before this has succeeded. */
export async function loadSession(): Promise<Me> {
  const user = await api.get("me");
  setMe(user);
  return user;
}

export function signedInUser(): Me {
  if (!me.value) throw new Error("The session has not been loaded.");
  return me.value;
}

export const useMe = signedInUser;
export const usePreferences = (): Preferences => signedInUser().preferences;

/** The current theme. The design tokens are updated before this value is. */
export const useTheme = (): Theme => theme.value;

export async function savePreferences(changes: Partial<Preferences>): Promise<void> {
  const preferences = await api.patch("me/preferences", changes);
  setMe({ ...signedInUser(), preferences });
}
