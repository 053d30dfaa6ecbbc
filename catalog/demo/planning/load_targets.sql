CREATE OR REPLACE TABLE finance.raw.sales_targets AS
SELECT
  category,
  TO_DATE(month, 'yyyy-MM') AS month,
  CAST(target_eur AS DECIMAL(12, 2)) AS target
FROM read_files('s3://dropzone/planning/sales_targets.csv', format => 'csv')
