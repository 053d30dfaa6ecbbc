"""Whether an alias would show a table to someone new. That is a grant, so it needs SUPER."""

from django.contrib.auth.models import User
from django.db.models import Q

from catalog.access import Access
from catalog.facts import DatasetName
from catalog.graph.edit_targets import shown_identifier
from catalog.models import Dataset, Grant
from catalog.names.rows import stored_rows
from catalog.readers.names import display_rank


def shows_to_others(maker: Access, first: DatasetName, second: DatasetName) -> bool:
    """A path is left out, as whoever sees a table may know where it is stored."""
    if maker.is_admin:
        return False
    rows = stored_rows([first, second])
    if not rows or (len(rows) == 2 and rows[first].dataset == rows[second].dataset):
        return False
    datasets = {name: Dataset.objects.get(pk=row.dataset) for name, row in rows.items()}
    shown = {first: first, second: second}
    shown |= {name: shown_identifier(row).identifier for name, row in datasets.items()}
    for name, other in ((first, second), (second, first)):
        if name in datasets and not shown[name].is_path:
            # The joined dataset is listed under the better name, and so among that one's grants.
            place = shown[other] if display_rank(shown[other]) < display_rank(shown[name]) else None
            gains = _newcomers(datasets.get(other), place)
            if any(not x.visible_datasets([datasets[name].pk]) for x in gains):
                return True
    return False


def _newcomers(dataset: Dataset | None, place: DatasetName | None) -> list[Access]:
    """Who holds a grant on the dataset itself, or on a container of the place."""
    grants = Grant.objects.exclude(level=Grant.Level.WORKSPACE)
    if not place:
        grants = grants.filter(level=Grant.Level.DATASET)
    users = User.objects.filter(Q(grants__in=grants) | Q(groups__grants__in=grants), is_active=True)
    return [
        access
        for access in map(Access, users.distinct())
        if (dataset and access.has_own_grant(dataset.pk)) or (place and access.may_add_input(place))
    ]
