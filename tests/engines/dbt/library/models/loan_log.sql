{{ config(materialized='incremental', unique_key='loan_id') }}
select loan_id, member_id from {{ source('desk', 'loans') }}
{% if is_incremental() %}
where loan_id > (select max(loan_id) from {{ this }})
{% endif %}
