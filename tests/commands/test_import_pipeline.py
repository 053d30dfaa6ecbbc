"""`headwater import pipeline`, here and on a server."""

import pytest

from tests.support.pipelines import CHURN, definition
from tests.support.server import Installation


@pytest.mark.parametrize("where", ["local", "remote"])
def test_a_folder_is_calculated_writers_first_and_a_bad_file_is_refused(
    where, tmp_path, new_server
):
    if where == "local":
        headwater = Installation(tmp_path)
    else:
        server = new_server()
        headwater = Installation(tmp_path / "laptop", URL=server.url, TOKEN=server.token)
    folder = headwater.home / "flows"
    folder.mkdir()
    reader = "id: r, type: reader, dataset: crm.ml.scores"
    (folder / "a.yml").write_text(definition(reader, "id: w, type: writer, input: r, dataset: x.y"))
    (folder / "b.yaml").write_text(CHURN, encoding="utf-16", newline="\r\n")
    (folder / "c.yaml").write_text(definition("id: m, type: pca, input: m", name="loop"))

    done = headwater.run("import", "pipeline", "flows", status=1)
    assert done.stdout.splitlines() == [
        "churn: 1 output, 11 column flows, 1 gap.",
        "p: 1 output, 6 column flows, 1 gap.",
        "Calculated 2 pipelines; 1 refused.",
    ]
    assert "flows/c.yaml: Task `m`, line 3: The tasks form a cycle: m -> m." in done.stderr
