import { Check, ChevronDown, type IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type ButtonVariant, buttonClass } from "./Button";
import { Icon } from "./Icon";
import { type Point, Popover } from "./Popover";

export interface MenuAction {
  label: string;
  icon?: IconNode;
  onSelect?: () => void;
  href?: string;
  /** Makes the item one of a set of choices. */
  checked?: boolean;
  disabled?: boolean;
  /** Why the item is disabled. It stays focusable, so that a screen reader reads this. */
  refusal?: string;
  /** A line beneath the label. */
  hint?: string;
  /** A count that asks for attention. */
  alert?: string;
  /** It leads to the page that is open. */
  current?: boolean;
}

export type MenuItem = MenuAction | { heading: string } | "separator";

interface MenuListProps {
  label: string;
  items: MenuItem[];
  onClose: () => void;
}

function Action({ item, onClose }: { item: MenuAction; onClose: () => void }) {
  const noteId = useId();
  const note = item.refusal ?? item.hint;
  const shared = {
    class: "menu-item",
    role: item.checked === undefined ? ("menuitem" as const) : ("menuitemradio" as const),
    "aria-checked": item.checked,
    "aria-disabled": item.refusal ? true : undefined,
    "aria-describedby": note && noteId,
    "aria-current": item.current ? ("page" as const) : undefined,
    tabIndex: -1,
    onPointerMove: (event: Event) => (event.currentTarget as HTMLElement).focus(),
    onClick: () => {
      if (item.refusal) return;
      onClose();
      item.onSelect?.();
    },
    children: (
      <>
        {item.icon && <Icon icon={item.icon} size={15} />}
        <span>
          {item.label}
          {note && (
            <small id={noteId} aria-hidden="true">
              {note}
            </small>
          )}
        </span>
        {item.alert && <span class="alert-count">{item.alert}</span>}
        {item.checked && <Icon icon={Check} size={15} class="menu-check" />}
      </>
    ),
  };
  if (item.href && !item.refusal) return <a href={item.href} {...(shared as object)} />;
  return <button type="button" disabled={item.disabled} {...shared} />;
}

function itemForKey(key: string, items: HTMLElement[]): HTMLElement | undefined {
  const current = items.indexOf(document.activeElement as HTMLElement);
  const following = [...items.slice(current + 1), ...items.slice(0, current + 1)];
  if (key === "ArrowDown") return following[0];
  if (key === "ArrowUp") return items.at(Math.max(current, 0) - 1);
  if (key === "Home") return items[0];
  if (key === "End") return items.at(-1);
  if (key.length > 1) return undefined;
  return following.find((item) => item.textContent?.toLowerCase().startsWith(key.toLowerCase()));
}

function MenuList({ label, items, onClose }: MenuListProps) {
  const list = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    list.current?.querySelector<HTMLElement>(".menu-item:not(:disabled)")?.focus();
  }, []);

  const onKeyDown = (event: KeyboardEvent) => {
    event.stopPropagation();
    if (event.key === "Enter" || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.key === "Tab") onClose();
    else if (event.key === " ") (event.target as HTMLElement).click();
    else {
      const enabled = list.current?.querySelectorAll<HTMLElement>(".menu-item:not(:disabled)");
      itemForKey(event.key, [...(enabled ?? [])])?.focus();
    }
  };

  return (
    <div
      ref={list}
      role="menu"
      aria-label={label}
      class="menu"
      onKeyDown={onKeyDown}
      onContextMenu={(event) => event.preventDefault()}
    >
      {items.map((item) => {
        if (item === "separator") return <hr />;
        if ("heading" in item) return <div class="menu-heading eyebrow">{item.heading}</div>;
        return <Action key={item.label} item={item} onClose={onClose} />;
      })}
    </div>
  );
}

/** A menu at a point. Render it while it is open. */
export function ContextMenu({ at, ...list }: MenuListProps & { at: Point }) {
  return (
    <Popover anchor={at} onClose={list.onClose}>
      <MenuList {...list} />
    </Popover>
  );
}

interface MenuProps {
  label: string;
  items: MenuItem[];
  variant?: ButtonVariant;
  align?: "start" | "end";
  class?: string;
  /** The button's content, in place of the label and its chevron. */
  children?: ComponentChildren;
}

/** A button that opens a menu. */
export function Menu({ label, items, variant, align = "end", children, ...rest }: MenuProps) {
  const [button, setButton] = useState<HTMLElement | null>(null);
  const close = () => setButton(null);
  return (
    <>
      <button
        type="button"
        class={buttonClass({ variant, class: rest.class })}
        aria-label={children ? label : undefined}
        aria-haspopup="menu"
        aria-expanded={button !== null}
        onClick={(event) => setButton(button ? null : event.currentTarget)}
        onKeyDown={(event) => {
          if (event.key !== "ArrowDown") return;
          event.preventDefault();
          setButton(event.currentTarget);
        }}
      >
        {children ?? (
          <>
            {label}
            <Icon icon={ChevronDown} size={14} />
          </>
        )}
      </button>
      {button && (
        <Popover anchor={button} align={align} onClose={close}>
          <MenuList label={label} items={items} onClose={close} />
        </Popover>
      )}
    </>
  );
}
