/** Marks where a query is at fault: its line, and the word at its column. */
import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** Counted from 1. */
export interface Fault {
  line?: number;
  column?: number;
}

const tint = Decoration.line({ class: "fault-line" });
const underline = Decoration.mark({ class: "fault-word" });

export const setFault = StateEffect.define<Fault>();

function marksOf(state: EditorState, { line, column }: Fault): DecorationSet {
  if (!line || line > state.doc.lines) return Decoration.none;
  const { from, to, text } = state.doc.line(line);
  if (!column || from === to) return Decoration.set(tint.range(from));
  // The server counts characters, and the editor UTF-16 units.
  const at = Math.min(from + [...text].slice(0, column - 1).join("").length, to - 1);
  const word = state.wordAt(at);
  const end = Math.max(word?.to ?? 0, at + 1);
  return Decoration.set([tint.range(from), underline.range(at, end)], true);
}

export const faultMark = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, changes, startState, docChanged }) {
    const fault = effects.find((effect) => effect.is(setFault))?.value as Fault | undefined;
    return fault && !docChanged ? marksOf(startState, fault) : marks.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

export const scrollToFault = ({ doc }: EditorState, { line }: Fault) =>
  line && line <= doc.lines ? [EditorView.scrollIntoView(doc.line(line).from)] : [];
