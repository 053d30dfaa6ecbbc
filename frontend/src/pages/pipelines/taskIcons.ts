import {
  Box,
  Brain,
  Code,
  Columns3,
  Combine,
  FileInput,
  FileOutput,
  Funnel,
  type IconNode,
  Layers,
  PaintBucket,
  Sigma,
  SquareFunction,
} from "lucide";

const ICONS = new Map<string, IconNode>([
  ["reader", FileInput],
  ["impute", PaintBucket],
  ["expression", SquareFunction],
  ["filter_rows", Funnel],
  ["filter_columns", Columns3],
  ["join", Combine],
  ["union", Layers],
  ["aggregate", Sigma],
  ["model", Brain],
  ["python", Code],
  ["code", Code],
  ["writer", FileOutput],
]);

export const taskIcon = (type: string): IconNode => ICONS.get(type) ?? Box;
