import { marked } from "./marking";

interface SideProps {
  title: "Before" | "After";
  text: string | null;
  other: string | null;
}

function Side({ title, text, other }: SideProps) {
  const Mark = title === "Before" ? "del" : "ins";
  return (
    <div class={`sql-side sql-side-${title.toLowerCase()}`}>
      <span class="sql-side-title">{title}</span>
      <pre>
        {text === null && <span class="muted">None known</span>}
        {text !== null &&
          marked(text, other ?? "").map((line) =>
            line ? (
              <span class={line.differs ? "sql-line-changed" : undefined}>
                {line.head}
                {line.marked && <Mark>{line.marked}</Mark>}
                {line.tail}
                {"\n"}
              </span>
            ) : (
              <span class="muted">{"⋯\n"}</span>
            ),
          )}
      </pre>
    </div>
  );
}

export function SideBySide({ before, after }: { before: string | null; after: string | null }) {
  return (
    <div class="sql-sides">
      <Side title="Before" text={before} other={after} />
      <Side title="After" text={after} other={before} />
    </div>
  );
}
