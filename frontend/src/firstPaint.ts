/** Runs before the first paint, on every page, so that a dark page never flashes white. */
import { applyTheme, rememberedTheme, systemDark } from "./ui/theme";

const apply = () => applyTheme(rememberedTheme());

apply();
systemDark.addEventListener("change", apply);
