"""An analyst who may see the retailer's products and reports, and none of its customers."""

from django.contrib.auth.models import Group, User

from catalog.access import Access
from catalog.admin import grants, principals
from catalog.demo.events import LAKEHOUSE

USER, GROUP = "analyst", "analysts"
VISIBLE = ["retail.gold", "retail.reporting", "retail.silver.orders", "retail.silver.products"]


def add_analyst(access: Access) -> None:
    names = (USER, GROUP)
    if User.objects.filter(username__in=names) or Group.objects.filter(name__in=names):
        return
    principals.add_user(access, USER)
    principals.add_group(access, GROUP)
    principals.set_member(access, GROUP, USER, is_member=True)
    for name in VISIBLE:
        grants.grant(access, "BROWSE", name, GROUP, LAKEHOUSE)
    for name in ("source:superset://bi.example", "workspace:analytics-prod"):
        grants.grant(access, "BROWSE", name, GROUP)
