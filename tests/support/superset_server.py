"""The part of Superset's API that an import reads, on loopback."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

PASSWORD = "open-sesame"
TITLES = {"dataset": "table_name", "chart": "slice_name", "dashboard": "dashboard_title"}


class MockSuperset:
    def __init__(self):
        #: By kind and ID.
        self.things = {kind: {} for kind in TITLES}
        #: By a pattern for the path: the answers that it gets first, as a status or a whole answer.
        self.faults = {}
        self.roles, self.requests, self.page_size = {"Admin": []}, [], 2
        #: Requests that an access token is good for, and refreshes that a refresh token is.
        self.token_life, self.refresh_life = 10**6, 10**6
        self._lives = {}

    def __enter__(self):
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
                token = self.headers.get("Authorization", "").removeprefix("Bearer ")
                status, found = mock._answer(self.path.partition("/api/v1/")[2], token, body)
                self.send_response(status)
                if status == 302:
                    self.send_header("Location", found)
                self.end_headers()
                self.wfile.write(found if isinstance(found, bytes) else json.dumps(found).encode())

            do_GET = do_POST = answer  # noqa: N815

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}"
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def add_dataset(self, id, name, columns, **more):
        self.things["dataset"][id] = {
            "table_name": name,
            "schema": "public",
            "database": {"id": 1, "database_name": "Shop", "backend": "postgresql"},
            "columns": [{"column_name": x} for x in columns.split()],
        } | more

    def add_chart(self, id, name, dataset, dashboards=(), **params):
        self.things["chart"][id] = {
            "slice_name": name,
            "viz_type": "pie",
            "datasource_id": dataset,
            "params": json.dumps(params),
            "dashboards": [{"id": x} for x in dashboards],
        }

    def add_dashboard(self, id, name, **more):
        self.things["dashboard"][id] = {"dashboard_title": name, "position_json": None} | more

    def _token(self, sort, life):
        token = f"{sort}-{len(self._lives)}"
        self._lives[token] = life
        return token

    def _answer(self, path, token, body):
        self.requests.append(path)
        for pattern, faults in self.faults.items():
            if faults and re.fullmatch(pattern, path):
                fault = faults.pop(0)
                return (fault, {"message": f"No: {token}"}) if isinstance(fault, int) else fault
        if path == "security/login":
            if json.loads(body)["password"] != PASSWORD:
                return 401, {"message": body.decode()}
            access = self._token("access", self.token_life)
            return 200, {
                "access_token": access,
                "refresh_token": self._token("refresh", self.refresh_life),
            }
        if not self._lives.get(token) or token.startswith("refresh") != path.endswith("refresh"):
            return 401, {"msg": "Token has expired"}
        self._lives[token] -= 1
        if path == "security/refresh":
            return 200, {"access_token": self._token("access", self.token_life)}
        return self._read(path)

    def _read(self, path):
        rows = {k: [x | {"id": id} for id, x in own.items()] for k, own in self.things.items()}
        match path.split("/"):
            case ["me", "roles", ""]:
                result = {"roles": self.roles}
            case ["database", "1", "connection"]:
                result = {"sqlalchemy_uri": "postgresql://ana:hunter2@db/shop"}
            case ["dashboard", id, "charts"]:
                result = [x for x in rows["chart"] if {"id": int(id)} in x["dashboards"]]
            case [kind, query] if page := re.search(r"page:(\d+)", query):
                start = int(page[1]) * self.page_size
                own = rows[kind][start : start + self.page_size]
                return 200, {"count": len(rows[kind]), "result": own}
            case [kind, id] if int(id) in self.things.get(kind, ()):
                result = self.things[kind][int(id)]
            case _:
                return 404, {}
        return 200, {"result": result}
