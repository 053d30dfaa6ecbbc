import "./fileLines.css";
import { useEffect, useRef } from "preact/hooks";
import type { Excerpt } from "../api/types";
import { highlighted } from "./CodeBlock";
import { classes } from "./classes";

const NOT_SQL = /\.(py|ipynb|ya?ml|json|js|toml)$/i;

interface FileLinesProps {
  /** The file's name, which says whether it is SQL. */
  file: string;
  excerpts: Excerpt[];
  isLit: (line: number) => boolean;
  isMarked: (line: number, text: string) => boolean;
  /** The line to scroll to, again whenever this or `subject` changes. */
  shown: number | null;
  subject?: unknown;
}

/** Numbered lines of a file, some lit and some marked in the margin. */
export function FileLines({ file, excerpts, isLit, isMarked, shown, subject }: FileLinesProps) {
  const frame = useRef<HTMLElement>(null);
  useEffect(() => {
    const box = frame.current;
    const line = box?.querySelector<HTMLElement>(`[data-line="${shown}"]`);
    box?.scrollTo(0, line ? line.offsetTop - box.clientHeight / 3 : 0);
  }, [shown, subject]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={frame} class="code-block file-lines" aria-label="The file" tabIndex={0}>
      {excerpts.map(({ first_line, lines }, part) => [
        part > 0 && <hr key={`before ${first_line}`} />,
        lines.map((text, index) => {
          const line = first_line + index;
          return (
            <div
              key={line}
              data-line={line}
              class={classes(isMarked(line, text) && "file-line-gap")}
              aria-current={isLit(line) ? "location" : undefined}
            >
              <span class="file-line-number">{line}</span>
              <code>{NOT_SQL.test(file) ? text : highlighted(text)}</code>
            </div>
          );
        }),
      ])}
    </section>
  );
}
