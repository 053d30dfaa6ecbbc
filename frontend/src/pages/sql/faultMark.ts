/** Marks where a text is at fault: its line, and the word at its column. */
import { type EditorState, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** Counted from 1. */
export interface Fault {
  line?: number;
  column?: number;
}

const tint = Decoration.line({ class: "fault-line" });
const underline = Decoration.mark({ class: "fault-word" });

export const setFaults = StateEffect.define<Fault[]>();

function marksOf(state: EditorState, { line, column }: Fault): Range<Decoration>[] {
  if (!line || line > state.doc.lines) return [];
  const { from, to, text } = state.doc.line(line);
  if (!column || from === to) return [tint.range(from)];
  // The server counts characters, and the editor UTF-16 units.
  const at = Math.min(from + [...text].slice(0, column - 1).join("").length, to - 1);
  const word = state.wordAt(at);
  const end = Math.max(word?.to ?? 0, at + 1);
  return [tint.range(from), underline.range(at, end)];
}

export const faultMark = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, changes, startState, docChanged }) {
    const faults = effects.find((effect) => effect.is(setFaults))?.value as Fault[] | undefined;
    if (!faults || docChanged) return marks.map(changes);
    const ranges = faults.flatMap((fault) => marksOf(startState, fault));
    return Decoration.set(ranges, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

export const scrollToFault = ({ doc }: EditorState, { line }: Fault) =>
  line && line <= doc.lines ? [EditorView.scrollIntoView(doc.line(line).from)] : [];
