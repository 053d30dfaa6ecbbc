import pytest

from catalog.facts import BadInputError
from catalog.sources.superset import api as module
from catalog.sources.superset.api import Api, NotGivenError
from tests.support.superset_server import PASSWORD, MockSuperset

LOGIN = {"SUPERSET_USERNAME": "ana", "SUPERSET_PASSWORD": PASSWORD}
SECOND_PAGE = r"chart/.*page:1,.*"


@pytest.fixture
def superset(monkeypatch):
    monkeypatch.setattr(module, "RETRY", module.RETRY.new(backoff_factor=0))
    with MockSuperset() as mock:
        for number in range(1, 6):
            mock.add_chart(number, "C", 1)
        yield mock


def listed(superset, environment=LOGIN):
    rows, fault = Api(superset.url, environment).listing("chart", "slice_name")
    return sorted(rows), fault


def test_pages_are_read_through_passing_faults(superset):
    superset.faults = {SECOND_PAGE: [503, 429, 500], "security/login": [502]}
    assert listed(superset) == ([1, 2, 3, 4, 5], None)


@pytest.mark.parametrize(
    ("faults", "reason"),
    [
        ([500] * 9, "The server answered with status 500."),
        ([(200, b"<html>")], "The answer is not Superset's JSON."),
        ([(200, {"count": 5, "result": [{}]})], "The answer is no listing of Superset's."),
        ([(200, {"count": 5, "result": []})] * 2, "It gave 2 of 5."),
        ([(200, {"count": 4, "result": []})] * 2, "It changed while it was read."),
    ],
)
def test_a_listing_that_is_cut_off_says_why(superset, faults, reason):
    superset.faults = {SECOND_PAGE: list(faults)}
    assert listed(superset) == ([1, 2], reason)


def test_a_listing_that_shifts_is_read_again(superset):
    superset.faults = {SECOND_PAGE: [(200, {"count": 4, "result": [{"id": 4}, {"id": 9}]})]}
    assert listed(superset) == ([1, 2, 3, 4, 5], None)


def test_an_expired_token_is_refreshed_and_then_signed_in_for(superset):
    superset.token_life = superset.refresh_life = 1
    assert listed(superset) == ([1, 2, 3, 4, 5], None)
    asked = [x.removeprefix("security/") for x in superset.requests if "security" in x]
    assert asked == ["login", "refresh", "refresh", "login"]


def test_only_a_422_about_the_token_renews_it(superset):
    superset.faults = {"chart/1": [(422, {"msg": "Signature verification failed"}), 422]}
    with pytest.raises(NotGivenError, match="status 422"):
        Api(superset.url, LOGIN).get("chart/1")
    assert superset.requests == ["security/login", "chart/1", "security/refresh", "chart/1"]


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({}, "Set SUPERSET_USERNAME and SUPERSET_PASSWORD, or SUPERSET_TOKEN"),
        (LOGIN | {"SUPERSET_PASSWORD": "wrong-one"}, "Check SUPERSET_USERNAME"),
        ({"SUPERSET_TOKEN": "wrong-one"}, "refuses SUPERSET_TOKEN"),
        ({"SUPERSET_TOKEN": "wrong-one\nx"}, "more than a token"),
    ],
)
def test_bad_credentials_are_named_and_not_repeated(superset, environment, message):
    with pytest.raises(BadInputError, match=message) as caught:
        listed(superset, environment)
    assert "wrong-one" not in str(caught.value)
    assert superset.requests.count("security/login") <= 1


def test_a_url_may_be_a_pages_and_may_hold_no_credentials(superset):
    api = Api(f"{superset.url}/bi/superset/dashboard/4/?x=1", LOGIN)
    assert (api.host, api.folder) == (superset.host, "/bi")
    with pytest.raises(BadInputError, match=r"^The URL may hold no credentials[^:]*$"):
        Api(f"http://ana:hunter2@{superset.host}", LOGIN)


def test_only_a_redirect_within_the_server_is_followed(superset):
    with MockSuperset() as other:
        away = 302, f"{other.url}/api/v1/chart/2?secret"
        superset.faults = {"chart/9": [(302, "/api/v1/chart/2"), away], "security/login": [away]}
        api = Api(superset.url, LOGIN)
        with pytest.raises(BadInputError, match=f"redirects to {other.url}, which is not"):
            api.get("chart/9")
        assert api.get("chart/9")["result"]["slice_name"] == "C"
        with pytest.raises(NotGivenError, match="not followed"):
            api.get("chart/9")
        assert other.requests == []
