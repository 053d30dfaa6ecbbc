/** The editor lives in a shadow root, which style sheets do not reach but design tokens do. */
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const frame = EditorView.theme({
  "&": { height: "100%", color: "var(--text)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "12.5px / 1.65 var(--font-mono)" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 16px 0 10px" },
  ".cm-gutters": { border: "0", background: "var(--surface)", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "42px", padding: "0 6px 0 12px" },
  ".cm-placeholder": { color: "var(--muted)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--accent-soft)" },
  ".gap-line": { background: "var(--warning-soft)", boxShadow: "inset 2px 0 var(--warning)" },
  ".fault-line": { background: "var(--danger-soft)", boxShadow: "inset 2px 0 var(--danger)" },
  ".fault-word": { textDecoration: "underline wavy var(--danger)", textUnderlineOffset: "3px" },
});

const syntax = HighlightStyle.define([
  {
    tag: [tags.keyword, tags.standard(tags.name), tags.definition(tags.propertyName)],
    color: "var(--accent)",
  },
  { tag: tags.typeName, color: "var(--kind-process)" },
  { tag: [tags.string, tags.number, tags.bool, tags.null], color: "var(--success-text)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

export const editorTheme = [frame, syntaxHighlighting(syntax)];
