import type { ComponentChildren } from "preact";
import { useLocation } from "preact-iso/router";
import { type Tab, Tabs } from "../../ui/Tabs";

export interface PageTab extends Tab<string> {
  panel: ComponentChildren;
}

/** Tabs whose choice is kept in the address, so that a link or a reload returns to it. */
export function PageTabs({ label, tabs }: { label: string; tabs: [PageTab, ...PageTab[]] }) {
  const { path, query, route } = useLocation();
  const selected = tabs.find((tab) => tab.id === query.tab) ?? tabs[0];
  const select = (id: string) => route(id === tabs[0].id ? path : `${path}?tab=${id}`, true);
  return (
    <Tabs class="page-tabs" label={label} tabs={tabs} selected={selected.id} onSelect={select}>
      <div key={selected.id}>{selected.panel}</div>
    </Tabs>
  );
}
