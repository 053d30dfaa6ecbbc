import { useMemo } from "preact/hooks";
import { CodeEditor, type CodeEditorProps } from "./CodeEditor";
import type { Fault } from "./faultMark";
import { sqlLanguage } from "./sqlLanguage";

type Passed = "text" | "placeholder" | "onChange" | "onSubmit" | "gaps";

export function SqlEditor({ fault, ...rest }: Pick<CodeEditorProps, Passed> & { fault?: Fault }) {
  const faults = useMemo(() => fault && [fault], [fault]);
  const sql = { label: "SQL", class: "sql-editor", language: sqlLanguage };
  return <CodeEditor {...sql} {...rest} faults={faults} reveal={fault} />;
}
