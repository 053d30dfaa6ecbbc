import { Search, X } from "lucide";
import type { InputHTMLAttributes } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { classes } from "./classes";
import { Icon } from "./Icon";

type Passed = "id" | "onFocus" | "onBlur" | "onKeyDown" | "autofocus" | `aria-${string}`;
type InputProps = InputHTMLAttributes<HTMLInputElement>;

interface SearchFieldProps extends Pick<InputProps, Extract<keyof InputProps, Passed>> {
  /** Both the accessible name and the placeholder. */
  label: string;
  value: string;
  onChange: (value: string) => void;
  /** A key that moves the focus here from anywhere on the page. */
  shortcut?: string;
  role?: "combobox";
  class?: string;
}

function isTyping(event: KeyboardEvent): boolean {
  return event.target instanceof Element && !!event.target.closest("input, textarea, dialog");
}

export function SearchField(props: SearchFieldProps) {
  const { label, value, onChange, shortcut, class: className, ...rest } = props;
  const input = useRef<HTMLInputElement>(null);

  useEffect(() => {
    if (!shortcut) return undefined;
    const focusOnShortcut = (event: KeyboardEvent) => {
      if (event.key !== shortcut || event.ctrlKey || event.metaKey || isTyping(event)) return;
      event.preventDefault();
      input.current?.focus();
    };
    document.addEventListener("keydown", focusOnShortcut);
    return () => document.removeEventListener("keydown", focusOnShortcut);
  }, [shortcut]);

  const clear = () => {
    onChange("");
    input.current?.focus();
  };

  return (
    <div class={classes("search-field", className)}>
      <Icon icon={Search} size={15} />
      <input
        {...(rest as object)}
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        autocomplete="off"
        spellcheck={false}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      {value ? (
        <button type="button" tabIndex={-1} aria-label="Clear" onClick={clear}>
          <Icon icon={X} size={14} />
        </button>
      ) : (
        shortcut && <kbd>{shortcut}</kbd>
      )}
    </div>
  );
}
