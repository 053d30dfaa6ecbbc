/** Runs before the first paint, on every page, so that a dark page never flashes white. */
import { applyTheme, rememberedTheme } from "./ui/theme";

applyTheme(rememberedTheme());
