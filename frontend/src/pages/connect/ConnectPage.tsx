import "./connect.css";
import type { ComponentChildren } from "preact";
import { useLocation } from "preact-iso/router";
import { useMe } from "../../ui/session";
import { Tabs } from "../../ui/Tabs";
import { Page } from "../parts/Page";

const TABS = [
  { id: "/links", label: "Custom lineage" },
  { id: "/connections", label: "Connection Assignment" },
  { id: "/volumes", label: "Volumes" },
  { id: "/duplicates", label: "Duplicate sources", adminOnly: true },
];

/** The frame of the pages that join lineage which nothing captured whole. */
export function ConnectPage({ children }: { children: ComponentChildren }) {
  const { path, route } = useLocation();
  const { is_admin } = useMe();
  const tabs = TABS.filter(({ adminOnly }) => is_admin || !adminOnly);
  return (
    <Page title="Connect" kind="source" subtitle="Declare what no scan sees, and join up names">
      <Tabs class="page-tabs" label="Connect" tabs={tabs} selected={path} onSelect={route}>
        {children}
      </Tabs>
    </Page>
  );
}
