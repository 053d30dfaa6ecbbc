- dashboard: plan
  title: Plan and actual
  description: How each category does against its target.
  elements:
    - title: Attainment by category
      model: planning
      explore: sales_plan
      fields: [sales.category, sales.attainment]
    - title: Revenue against target
      model: planning
      explore: sales_plan
      fields: [sales.month, sales.total_revenue, targets.total_target]
