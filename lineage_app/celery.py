"""The Celery application: `headwater worker`, or `celery -A lineage_app.celery worker`."""

from celery import Celery
from celery.signals import worker_ready

from lineage_app import use_settings

use_settings()
app = Celery("headwater", include=["catalog.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@worker_ready.connect
def _look_at_the_inbox(**_: object) -> None:
    from catalog import tasks

    tasks.start_in_worker()
