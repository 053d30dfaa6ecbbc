export const EXAMPLE = `name: churn
tasks:
  - {id: people, type: reader, dataset: crm.core.customers}
  - {id: filled, type: impute, input: people, columns: {age: mean}}
  - id: derived
    type: expression
    input: filled
    columns: {spend_per_year: "spend / age"}
  - {id: adults, type: filter_rows, input: derived, condition: "age >= 18"}
  - id: scored
    type: model
    input: adults
    features: [tenure, spend_per_year]
    outputs: [churn, churn_score]
  - id: out
    type: writer
    input: scored
    configurations:
      - {subDatasetKey: crm.ml.scores, active: true}
`;
