import type { DatasetSummary } from "../../api/types";
import { type Completeness, noneFound } from "../../ui/NoneFound";
import { Card } from "./Card";
import { DatasetLink, LineageShortcut } from "./links";

interface DatasetsCardProps {
  title: string;
  datasets: DatasetSummary[];
  answer?: Completeness;
}

export function DatasetsCard({ title, datasets, answer = { complete: true } }: DatasetsCardProps) {
  const none = noneFound(answer, "None reported.", "there are any");
  return (
    <Card title={title} count={datasets.length} flush>
      <ul class="row-list">
        {datasets.length === 0 && <li class="muted">{none}</li>}
        {datasets.map((dataset) => (
          <li key={dataset.id}>
            <DatasetLink dataset={dataset} />
            <LineageShortcut of={dataset} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
