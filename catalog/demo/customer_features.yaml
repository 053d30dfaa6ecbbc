name: customer_features
description: One row for each customer who has ordered, ready for modelling.
namespace: unitycatalog://lakehouse.example
tasks:
  - {id: orders, type: reader, dataset: retail.silver.orders}
  - {id: customers, type: reader, dataset: retail.silver.customers}
  - {id: filled, type: impute, input: orders, columns: {discount: 0}}
  - id: priced
    type: expression
    input: filled
    columns:
      paid: quantity * unit_price * (1 - discount)
  - {id: kept, type: filter_rows, input: priced, condition: "status <> 'cancelled'"}
  - id: totals
    type: aggregate
    input: kept
    group_by: [customer_id]
    aggregations:
      spend: sum(paid)
      order_count: count(distinct order_id)
      last_order_at: max(order_ts)
  - {id: joined, type: join, inputs: [totals, customers], on: customer_id, how: left}
  - {id: anonymous, type: filter_columns, input: joined, drop: [first_name, last_name, email]}
  - id: features
    type: writer
    input: anonymous
    configurations:
      - {subDatasetKey: retail.ml.customer_features, subDatasetName: Features, active: true}
