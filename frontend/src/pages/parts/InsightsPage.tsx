import type { ComponentChildren } from "preact";
import { type SectionFrame, SectionPage } from "./SectionPage";

const FRAME: SectionFrame = {
  title: "Check",
  kind: "insight",
  subtitle: "What failed, what would break, where tagged data goes, and what nothing reads",
  tabs: [
    { id: "/health", label: "Health" },
    { id: "/preflight", label: "Preflight" },
    { id: "/tags", label: "Tags" },
    { id: "/unused", label: "Unused" },
  ],
};

export function InsightsPage({ children }: { children: ComponentChildren }) {
  return <SectionPage {...FRAME}>{children}</SectionPage>;
}
