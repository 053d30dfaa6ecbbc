import "./connect.css";
import type { ComponentChildren } from "preact";
import { type SectionFrame, SectionPage } from "../parts/SectionPage";

const FRAME: SectionFrame = {
  title: "Connect",
  kind: "source",
  subtitle: "See what each import found, add lineage by hand, and merge names for the same data",
  tabs: [
    { id: "/imports", label: "Sources" },
    { id: "/links", label: "Custom lineage" },
    { id: "/connections", label: "Connection Assignment" },
    { id: "/volumes", label: "Volumes" },
    { id: "/duplicates", label: "Duplicate sources", adminOnly: true },
    { id: "/removed", label: "Removed" },
  ],
};

export function ConnectPage({ children }: { children: ComponentChildren }) {
  return <SectionPage {...FRAME}>{children}</SectionPage>;
}
