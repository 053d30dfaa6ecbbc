"""Runs in Superset's environment. It sets Superset up and serves it, as each start is slow.

The one line that it prints is JSON, with its port and a token that has expired.
"""

import json
import os
import sys
from datetime import timedelta

from sqlalchemy import event
from sqlalchemy.engine import Engine

#: Making the permissions of all the other views would double the time to start.
USED = {
    *("Database", "Dataset", "Chart", "Dashboard"),
    *("SecurityRestApi", "CurrentUserRestApi", "ImportExportRestApi"),
}


@event.listens_for(Engine, "connect")
def without_waiting_for_the_disk(connection, _):
    if type(connection).__module__ == "sqlite3":
        connection.execute("PRAGMA synchronous = OFF")


def main():
    output, sys.stdout = sys.stdout, sys.stderr
    from flask_jwt_extended import create_access_token
    from superset.app import create_app
    from werkzeug.serving import make_server

    app = create_app()
    with app.app_context():
        from superset import appbuilder, db, security_manager

        # In place of `superset db upgrade`, which runs hundreds of migrations.
        appbuilder.sm.user_model.metadata.create_all(db.engine)
        for view in (x for x in appbuilder.baseviews if x.class_permission_name in USED):
            security_manager.add_permissions_view(view.base_permissions, view.class_permission_name)
        security_manager.sync_role_definitions()
        for name in ("Admin", "Gamma"):
            role, password = security_manager.find_role(name), os.environ["SUPERSET_PASSWORD"]
            security_manager.add_user(name, name, name, f"{name}@example.com", role, password)
        admin = str(security_manager.find_user("Admin").id)
        expired = create_access_token(admin, expires_delta=timedelta(minutes=-1))
    server = make_server("127.0.0.1", 0, app, threaded=True)
    print(json.dumps({"port": server.port, "expired": expired}), file=output, flush=True)
    server.serve_forever()


main()
