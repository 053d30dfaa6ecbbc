import { Copy, Link, Waypoints } from "lucide";
import { lineagePath } from "../../paths";
import { copyWithToast } from "../../ui/clipboard";
import { Menu, type MenuItem } from "../../ui/Menu";

export function AssetActions({ asset }: { asset: { id: string; name: string } }) {
  const items: MenuItem[] = [
    { label: "Lineage", icon: Waypoints, href: lineagePath(asset.id) },
    "separator",
    { label: "Copy name", icon: Copy, onSelect: () => copyWithToast(asset.name, "Name") },
    { label: "Copy link", icon: Link, onSelect: () => copyWithToast(location.href, "Link") },
  ];
  return <Menu label="Actions" variant="primary" items={items} />;
}
