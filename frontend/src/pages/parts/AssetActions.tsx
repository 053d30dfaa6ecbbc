import { Copy, Link, Trash2, Waypoints } from "lucide";
import { useState } from "preact/hooks";
import { lineagePath } from "../../paths";
import { copyWithToast } from "../../ui/clipboard";
import { Menu, type MenuItem } from "../../ui/Menu";
import { RemoveDialog } from "../removals/RemoveDialog";

export function AssetActions({ asset }: { asset: { id: string; name: string } }) {
  const [isRemoving, setRemoving] = useState(false);
  const items: MenuItem[] = [
    { label: "Lineage", icon: Waypoints, href: lineagePath(asset.id) },
    "separator",
    { label: "Copy name", icon: Copy, onSelect: () => copyWithToast(asset.name, "Name") },
    { label: "Copy link", icon: Link, onSelect: () => copyWithToast(location.href, "Link") },
    "separator",
    { label: "Remove…", icon: Trash2, onSelect: () => setRemoving(true) },
  ];
  return (
    <>
      <Menu label="Actions" variant="primary" items={items} />
      {isRemoving && <RemoveDialog id={asset.id} onClose={() => setRemoving(false)} />}
    </>
  );
}
