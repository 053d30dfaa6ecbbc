import type { DatasetSummary } from "../../api/types";
import { Card } from "./Card";
import { DatasetLink, LineageShortcut } from "./links";

export function DatasetsCard({ title, datasets }: { title: string; datasets: DatasetSummary[] }) {
  return (
    <Card title={title} count={datasets.length} flush>
      <ul class="row-list">
        {datasets.length === 0 && <li class="muted">None reported.</li>}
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
