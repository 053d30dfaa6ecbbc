{{ config(materialized='ephemeral') }}
select member_id, days_out - 14 as days_late
from {{ source('desk', 'loans') }}
where days_out > 14
