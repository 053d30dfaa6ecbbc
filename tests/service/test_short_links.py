"""Short links to long views of the explorer."""

import pytest

from catalog.api.routes.short_links import MAX_QUERY_LENGTH
from catalog.models.short_links import ShortLink


def test_a_view_is_kept_once_and_any_user_with_its_id_can_open_it(api, new_user):
    query = "anchor=a&open=" + "b%2E." * 1000
    kept = api.call("POST", "short-links", {"query": query})
    assert api.call("POST", "short-links", {"query": query}) == kept
    assert api.call("POST", "short-links", {"query": "anchor=c"})["id"] != kept["id"]
    assert ShortLink.objects.count() == 2
    assert new_user().get(f"short-links/{kept['id']}")["query"] == query
    assert "cut short" in api.get(f"short-links/{kept['id'][:-1]}", 404)["detail"]


@pytest.mark.parametrize("query", ["", "a b", "a" * (MAX_QUERY_LENGTH + 1)], ids=len)
def test_what_is_no_query_string_is_refused(api, query):
    assert "query" in api.call("POST", "short-links", {"query": query}, 400)["detail"]
