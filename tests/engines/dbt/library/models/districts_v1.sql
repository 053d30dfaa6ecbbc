select district from {{ ref('fines') }}
