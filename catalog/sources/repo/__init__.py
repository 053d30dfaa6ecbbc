"""A folder of code: `headwater import repo` and `POST /api/v1/repositories/import`.

The command lists the files (`checkout`), reads `headwater.toml` (`settings`), and has a child
process turn the code into SQL (`catalog.readers.repo`). It sends only that SQL (`sending`), so a
server never opens a path or renders a template. `requests` redacts it, `record` reads what has
changed since the last import, `outdated` takes back old columns, and `retire` ends what is gone.
"""
