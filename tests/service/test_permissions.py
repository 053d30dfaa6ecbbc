"""Users, groups, services, tokens and grants, and the audit of changes to them."""

import pytest
from django.test import Client

from catalog.admin import accounts
from catalog.models import Token
from tests.support.events import WAREHOUSE, dataset, event

PASSWORD = "x7!long-enough"


@pytest.fixture(autouse=True)
def tables(api):
    api.send(event("j", "dw.sales.a dw.sales.b dw.hr.c erp.s.d", [dataset("e", namespace="other")]))


def grant(api, privilege, name, principal, status=201):
    body = {"privilege": privilege, "object": name, "principal": principal}
    return api.call("POST", "grants", body, status)


def with_token(secret):
    return Client(headers={"Authorization": f"Bearer {secret}"})


@pytest.mark.parametrize("privilege", ["BROWSE", "SELECT", "MODIFY"])
@pytest.mark.parametrize(
    ("name", "seen"), [(WAREHOUSE, "cabd"), ("dw", "cab"), ("dw.sales", "ab"), ("dw.sales.a", "a")]
)
def test_a_privilege_is_inherited_downward_until_revoked(api, new_user, privilege, name, seen):
    ana = new_user()
    made = grant(api, privilege, name, "user0")
    assert "".join(found[-1] for found in ana.listed()) == seen
    status = 200 if privilege == "MODIFY" else 403
    ana.call("PATCH", f"datasets/{ana.id_of('dw.sales.a')}", {"description": "Mine."}, status)
    api.call("DELETE", f"grants/{made['id']}", status=204)
    assert ana.listed() == []


def test_members_hold_what_their_group_is_granted(api, new_user):
    ana = new_user()
    api.call("POST", "groups", {"name": "sales"}, 201)
    grant(api, "BROWSE", "dw.sales", "sales")
    assert api.call("POST", "groups/sales/members", {"user": "user0"})["members"] == ["user0"]
    assert ana.listed() == ["dw.sales.a", "dw.sales.b"]
    assert [x["inherited"] for x in api.rows("grants", principal="user0")] == [True]
    api.call("DELETE", "groups/sales/members/user0", status=204)
    assert ana.listed() == []
    api.call("POST", "users", {"name": "Sales"}, 400)


@pytest.mark.parametrize("principal", ["user0", "chiefs"])
def test_super_is_given_to_a_user_or_a_group(api, new_user, principal):
    ana = new_user()
    api.call("POST", "groups", {"name": "chiefs"}, 201)
    api.call("POST", "groups/chiefs/members", {"user": "user0"})
    grant(ana, "SUPER", None, principal, 403)
    grant(api, "SUPER", "dw", principal, 400)
    made = grant(api, "SUPER", None, principal)
    assert (ana.get("me")["is_admin"], len(ana.listed())) == (True, 5)
    api.call("DELETE", f"grants/{made['id']}", status=204)
    ana.get("users", 403)


def test_the_last_administrator_stays(api):
    for change in ({"is_admin": False}, {"is_active": False}):
        assert "last administrator" in api.call("PATCH", "users/root", change, 400)["detail"]
    assert api.get("me")["is_admin"]


def test_an_objects_grants_include_those_above_it(api, new_user):
    new_user("BROWSE dw", "MODIFY dw.sales.a", "BROWSE dw.hr")
    found = api.rows("grants", object=f"dataset:{api.id_of('dw.sales.a')}")
    assert [
        (x["privilege"], x["object"] and x["object"]["name"], x["inherited"]) for x in found
    ] == [
        ("MODIFY", "dw.sales.a", False),
        ("BROWSE", "dw", True),
        ("SUPER", None, True),
    ]


def test_a_services_token_is_hashed_shown_once_and_revocable(api, new_user):
    assert api.call("POST", "users", {"name": "spark", "is_service": True}, 201)["link"] is None
    api.call("POST", "users/spark/link", status=400)
    secret = api.call("POST", "tokens", {"user": "spark", "name": "prod"}, 201)["token"]
    (listed,) = api.rows("tokens", user="spark")
    assert secret not in str([listed, *Token.objects.values(), api.rows("audit")])
    assert with_token(secret).get("/api/v1/me").json()["username"] == "spark"
    ana = new_user()
    ana.call("DELETE", f"tokens/{listed['id']}", status=404)
    ana.call("POST", "tokens", {"user": "spark"}, 403)
    api.call("DELETE", f"tokens/{listed['id']}", status=204)
    assert with_token(secret).get("/api/v1/me").status_code == 401


def test_disabling_a_user_ends_sessions_and_tokens(api, new_user):
    ana, browser = new_user(), Client()
    browser.post(accounts.link_path(ana.user))
    api.call("PATCH", "users/user0", {"is_active": False})
    assert browser.get("/api/v1/me").status_code == 401
    ana.get("me", 401)


def test_repeated_failed_sign_ins_are_throttled(api):
    browser = Client()
    browser.post(api.call("POST", "users", {"name": "ana"}, 201)["link"])
    browser.post("/account/password", dict.fromkeys(["new_password1", "new_password2"], PASSWORD))

    def sign_in(password):
        return Client().post("/sign-in", {"username": "ana", "password": password})

    assert sign_in(PASSWORD).status_code == 302
    assert [sign_in("wrong").status_code for _ in range(5)] == [200] * 4 + [429]
    locked = sign_in(PASSWORD)
    assert (locked.status_code, locked["Retry-After"]) == (429, "600")
    assert b"Too many failed sign-ins" in locked.content
    assert [entry["detail"] for entry in api.rows("audit", q="lock")] == ["ana"]


def test_changes_are_audited(api, new_user):
    api.call("POST", "users", {"name": "ana"}, 201)
    api.call("DELETE", f"grants/{grant(api, 'BROWSE', 'dw.sales', 'ana')['id']}", status=204)
    assert [(x["actor"], x["action"], x["detail"]) for x in api.rows("audit")] == [
        ("root", "revoke", "BROWSE on schema dw.sales from ana"),
        ("root", "grant", "BROWSE on schema dw.sales to ana"),
        ("root", "add user", "ana"),
    ]
    new_user().get("audit", 403)


def test_a_walk_stops_in_an_external_catalog_unless_asked_to_go_on(api, new_user):
    api.send(
        event("in", "raw.s.a", [dataset("partner.s.b", flows={"x": "raw.s.a.x"})]),
        event("out", "partner.s.b", [dataset("dw.sales.z", flows={"x": "partner.s.b.x"})]),
    )
    path = f"catalogs/{api.dataset('partner.s.b')['catalog']['id']}"
    new_user("MODIFY partner").call("PATCH", path, {"external": True}, 403)
    assert api.call("PATCH", path, {"external": True})["external"]
    assert api.upstream("dw.sales.z") == {"partner.s.b": 1}
    assert api.upstream("dw.sales.z", column="x") == {"partner.s.b.x": 1}
    assert [gap["kind"] for gap in api.get("graph", anchor="dw.sales.z")["gaps"]] == ["external"]
    assert api.upstream("dw.sales.z", external="true") == {"partner.s.b": 1, "raw.s.a": 2}
    assert api.upstream("partner.s.b") == {"raw.s.a": 1}
