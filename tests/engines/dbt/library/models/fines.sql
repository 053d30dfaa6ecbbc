{{ config(alias='member_fines') }}
select m.member_id, b.district, sum(l.days_late) as fine
from {{ ref('late_loans') }} l
join {{ ref('members') }} m on m.member_id = l.member_id
join {{ ref('branches') }} b on b.branch_id = m.branch_id
group by 1, 2
