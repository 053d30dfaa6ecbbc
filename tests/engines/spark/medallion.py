"""Bronze, silver and gold from CSV files, half in DataFrame code and half in SQL.

`# %%` begins a cell, for when it runs as a notebook.
"""

# %%
import os

from pyspark.sql import SparkSession
from pyspark.sql import functions as f

spark = SparkSession.builder.appName("Medallion").getOrCreate()
landing, database = os.environ["LANDING"], os.environ["DATABASE"]
spark.sql(f"CREATE DATABASE {database}")
spark.sql(f"USE {database}")

# %%
schema = "id INT, customer STRING, price DOUBLE, quantity INT"
orders = spark.read.csv(f"{landing}/orders.csv", schema, header=True)
orders.write.saveAsTable("bronze_orders")
members = spark.read.csv(f"{landing}/members.csv", "member STRING", header=True)
members.write.saveAsTable("bronze_members")

# %%
bronze, members = spark.table("bronze_orders"), spark.table("bronze_members")
silver = bronze.join(members, bronze.customer == members.member, "left_semi").select(
    "id", "customer", (f.col("price") * f.col("quantity")).alias("amount")
)
silver.write.saveAsTable("silver_orders")

# %%
spark.sql("""
    CREATE TABLE gold_revenue USING parquet AS
    SELECT customer, upper(customer) AS label, sum(amount) AS revenue
    FROM silver_orders GROUP BY customer
""")
print("revenue", sorted(row.revenue for row in spark.table("gold_revenue").collect()))
