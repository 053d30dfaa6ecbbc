"""Plain SQL tasks, with nothing said about lineage."""

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG


def task(name, sql):
    return SQLExecuteQueryOperator(task_id=name, conn_id="warehouse", sql=sql)


with DAG("shop", description="Orders to revenue"):
    clean = task(
        "clean",
        """CREATE TABLE clean_orders AS
        SELECT o.id, upper(c.country) AS country, o.amount
        FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.amount > 0""",
    )
    total = task(
        "total",
        [
            "DELETE FROM mart.revenue",
            "INSERT INTO mart.revenue SELECT country, sum(amount) FROM clean_orders GROUP BY 1",
        ],
    )
    audit = task("audit", "INSERT INTO mart.audit (ratio) SELECT total / 0 FROM mart.revenue")
    publish = task("publish", "CREATE TABLE mart.published AS SELECT ratio FROM mart.audit")
    clean >> total >> audit >> publish
