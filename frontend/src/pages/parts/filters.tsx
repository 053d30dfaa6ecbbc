import { ChevronDown } from "lucide";
import { useState } from "preact/hooks";
import { Icon } from "../../ui/Icon";
import { KINDS, type Kind } from "../../ui/kinds";
import { Menu } from "../../ui/Menu";
import { SearchField } from "../../ui/SearchField";
import { useDebounced } from "../../ui/useDebounced";

/** A search field, and the text to ask the server for. */
export function useTextFilter(label: string) {
  const [typed, setTyped] = useState("");
  const text = useDebounced(typed.trim());
  return { text, field: <SearchField label={label} value={typed} onChange={setTyped} /> };
}

/** A menu of kinds, and the one chosen, if any. */
export function useKindFilter<K extends Kind>(kinds: readonly K[]) {
  const [kind, setKind] = useState<K>();
  const chosen = kind ? KINDS[kind].label : "All";
  const items = [undefined, ...kinds].map((option) => ({
    label: option ? KINDS[option].label : "All",
    checked: option === kind,
    onSelect: () => setKind(option),
  }));
  const menu = (
    <Menu label={`Type ${chosen}`} items={items}>
      <span class="muted">Type</span> {chosen}
      <Icon icon={ChevronDown} size={14} />
    </Menu>
  );
  return { kind, menu };
}
