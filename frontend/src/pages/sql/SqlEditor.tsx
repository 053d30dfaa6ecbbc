import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Gap } from "../../api/types";
import { editorTheme } from "./editorTheme";
import { type Fault, faultMark, scrollToFault, setFault } from "./faultMark";
import { gapLines, setGapLines } from "./gapLines";
import { sqlLanguage } from "./sqlLanguage";

interface SqlEditorProps {
  text: string;
  placeholder: string;
  onChange: (text: string) => void;
  /** Ctrl+Enter or Cmd+Enter. */
  onSubmit: () => void;
  /** Of the last answer. Their lines are tinted. */
  gaps?: Gap[];
  fault?: Fault;
}

/** Left to type over coloured text, Chrome keeps the colour in an inline style: our CSP forbids that. */
const typingOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, editor) {
    const { state } = editor;
    if (inputType !== "insertText" || data === null || state.selection.main.empty) return false;
    editor.dispatch(state.replaceSelection(data), {
      userEvent: "input.type",
      scrollIntoView: true,
    });
    return true;
  },
});

export function SqlEditor(props: SqlEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    // Only in a shadow root does CodeMirror do without the <style> tag that our CSP forbids.
    const root = host.current?.attachShadow({ mode: "open" });
    const submit = () => {
      latest.current.onSubmit();
      return true;
    };
    const editor = new EditorView({
      root,
      parent: root,
      doc: latest.current.text,
      extensions: [
        keymap.of([{ key: "Mod-Enter", run: submit }, ...defaultKeymap, ...historyKeymap]),
        history(),
        lineNumbers(),
        bracketMatching(),
        placeholder(latest.current.placeholder),
        sqlLanguage,
        editorTheme,
        gapLines,
        faultMark,
        typingOverSelection,
        EditorView.contentAttributes.of({ "aria-label": "SQL", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (!docChanged) return;
          const text = state.doc.toString();
          if (text !== latest.current.text) latest.current.onChange(text);
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === props.text) return;
    editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: props.text } });
  }, [props.text]);

  useEffect(() => {
    const lines = props.gaps?.flatMap(({ line }) => line ?? []) ?? [];
    view.current?.dispatch({ effects: setGapLines.of(lines) });
  }, [props.gaps]);

  useEffect(() => {
    const editor = view.current;
    const fault = props.fault ?? {};
    editor?.dispatch({ effects: [setFault.of(fault), ...scrollToFault(editor.state, fault)] });
  }, [props.fault]);

  return <div ref={host} class="sql-editor" />;
}
