connection: "lakehouse"

view: targets {
  sql_table_name: finance.raw.sales_targets ;;
  dimension: category {}
  dimension: month { type: date }
  measure: total_target {
    type: sum
    sql: ${TABLE}.target ;;
  }
}

view: sales {
  sql_table_name: retail.gold.sku_sales_daily ;;
  dimension: category {}
  dimension: month {
    type: date
    sql: DATE_TRUNC('month', ${TABLE}.day) ;;
  }
  measure: total_revenue {
    type: sum
    sql: ${TABLE}.revenue ;;
  }
  measure: attainment {
    description: "The share of the target that was reached."
    type: number
    sql: ${total_revenue} / ${targets.total_target} ;;
  }
}

explore: sales_plan {
  view_name: sales
  join: targets {
    sql_on: ${sales.category} = ${targets.category} AND ${sales.month} = ${targets.month} ;;
  }
}
