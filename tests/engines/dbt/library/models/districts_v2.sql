select district, sum(fine) as fines from {{ ref('fines') }} group by 1
