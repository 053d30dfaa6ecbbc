name: customer_value
description: Predicts what each customer will spend, and sorts customers into segments.
namespace: unitycatalog://lakehouse.example
tasks:
  - {id: features, type: reader, dataset: retail.ml.customer_features}
  - id: ratios
    type: python
    input: features
    code: |
      df["basket"] = df["spend"] / df["order_count"]
      df["days_active"] = (df["last_order_at"] - df["signed_up"]).dt.days
  - id: predicted
    type: model
    input: ratios
    features: [basket, days_active, country]
    outputs: [lifetime_value]
  - {id: slim, type: filter_columns, input: predicted, keep: [customer_id, basket, lifetime_value]}
  - id: values
    type: writer
    input: slim
    configurations:
      - {subDatasetKey: retail.ml.customer_value, subDatasetName: Value, active: true}
      - {subDatasetName: retail.ml.customer_value_trial, active: false}
  - id: components
    type: pca
    input: ratios
    outputs: [component_1, component_2]
    passthrough: true
  - id: placed
    type: filter_columns
    input: components
    keep: [customer_id, component_1, component_2]
  - id: segments
    type: writer
    input: placed
    configurations:
      - {subDatasetKey: retail.ml.customer_segments, active: true}
