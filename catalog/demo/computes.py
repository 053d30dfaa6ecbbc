"""The clusters that the retailer's jobs run on, and one whose capture is off."""

from catalog.access import Access
from catalog.admin import computes
from catalog.demo.retailer import JOBS
from catalog.models.computes import Compute
from catalog.readers.spark.configuration import SWITCHES


def add_computes(access: Access) -> None:
    wanted = {
        (job.workspace, job.cluster): {"spark.sql.shuffle.partitions": "64"}
        for job in JOBS.values()
    }
    wanted["analytics-prod", "sandbox"] = {SWITCHES[0]: "false"}
    for (workspace, name), conf in wanted.items():
        if not Compute.objects.filter(workspace__name=workspace, name=name).exists():
            computes.add(access, name, workspace, conf)
