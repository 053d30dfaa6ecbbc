export const EXAMPLE_SQL = `CREATE TABLE shop.marts.customer_value AS
WITH paid AS (
  SELECT customer_id, quantity * unit_price AS amount, ordered_at
  FROM shop.sales.orders WHERE status = 'paid'
)
SELECT c.customer_id, upper(c.country) AS country,
       sum(p.amount) AS revenue, max(p.ordered_at) AS last_order_at
FROM shop.sales.customers AS c JOIN paid AS p ON p.customer_id = c.customer_id
GROUP BY c.customer_id, c.country;

CREATE VIEW shop.marts.country_revenue AS
SELECT country, sum(revenue) AS revenue FROM shop.marts.customer_value GROUP BY country;`;
