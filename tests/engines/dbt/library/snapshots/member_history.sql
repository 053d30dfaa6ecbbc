{% snapshot member_history %}
{{ config(target_schema='history', unique_key='member_id', strategy='check', check_cols='all') }}
select member_id, email from {{ ref('members') }}
{% endsnapshot %}
