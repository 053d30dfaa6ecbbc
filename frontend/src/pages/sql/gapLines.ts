/** Tints the lines that the reader could not understand. */
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const tint = Decoration.line({ class: "gap-line" });

export const setGapLines = StateEffect.define<number[]>();

export const gapLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(tinted, { effects, changes, newDoc }) {
    const lines = effects.find((effect) => effect.is(setGapLines))?.value as number[] | undefined;
    if (!lines) return tinted.map(changes);
    const present = [...new Set(lines)].filter((line) => line >= 1 && line <= newDoc.lines);
    const ranges = present.map((line) => tint.range(newDoc.line(line).from));
    return Decoration.set(ranges, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});
