"""What `import repo` and `import sql` remember."""

from django.db import models

from catalog.models.base import now


class RepoScript(models.Model):
    """One script as its last import recorded it. A file that only defines views has no process."""

    workspace = models.TextField()
    name = models.TextField()
    #: A `Receipt` as JSON.
    receipt = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="repo_script")]


class RepoUpload(models.Model):
    """A request that waits for its background task."""

    #: JSON, compressed with Zstandard.
    body = models.BinaryField()
    created = models.BigIntegerField(default=now)
