import { Download, SearchX } from "lucide";
import { api } from "../../api/client";
import type { ConsoleRequest, QueryResult } from "../../api/types";
import { Button } from "../../ui/Button";
import { Gaps } from "../../ui/Gaps";
import { NoneFound } from "../../ui/NoneFound";
import { saveFile } from "../../ui/saveFile";
import { counted } from "../../ui/text";
import { useAction } from "../../ui/useAction";
import { Card } from "../parts/Card";
import { ResultGrid } from "./ResultGrid";

interface ResultProps {
  sent: ConsoleRequest;
  result: QueryResult;
  seconds: number;
}

/** A download runs the statement again, so it is not offered for REFRESH LINEAGE. */
const isRepeatable = ({ columns }: QueryResult) => !columns.includes("upsert_count");

export function Result({ sent, result, seconds }: ResultProps) {
  const { rows } = result;
  const download = useAction(async () => {
    const file = await api.postForFile("query", { ...sent, format: "csv" });
    saveFile(file, file.name);
  });
  const tools = (
    <>
      <span class="result-summary">
        {result.truncated && "The first "}
        {counted(rows.length, "row")} in {seconds.toFixed(2)} s
      </span>
      {rows.length > 0 && isRepeatable(result) && (
        <Button icon={Download} aria-disabled={download.busy} onClick={() => download.run()}>
          Download CSV
        </Button>
      )}
    </>
  );
  return (
    <>
      <Gaps gaps={result.gaps} />
      <Card title="Result" tools={tools} flush>
        {rows.length > 0 ? (
          <ResultGrid result={result} />
        ) : (
          <NoneFound answer={result} none="No rows" whether="there are any rows" icon={SearchX}>
            The statement ran, and found nothing to list.
          </NoneFound>
        )}
      </Card>
    </>
  );
}
