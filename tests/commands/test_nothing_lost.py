"""Commands say what they replace, and keep what they cannot."""

from tests.support.server import Installation


def test_sql_that_is_not_understood_is_refused(tmp_path):
    headwater, file = Installation(tmp_path), tmp_path / "etl.sql"
    headwater.run("user", "add", "ana", "--admin")
    file.write_text("INSERT INTO s.out SELECT x FROM s.first")
    headwater.run("import", "sql", file, "--as", "ana")
    file.write_text("hello world")
    assert "nothing was recorded" in headwater.run("import", "sql", file, status=1).stderr
    file.write_text("INSERT INTO s.out SELECT x FROM s.second")
    assert "replaced the script that ana recorded" in headwater.run("import", "sql", file).stderr


def test_a_volume_that_is_moved_says_from_where(tmp_path):
    headwater = Installation(tmp_path)
    assert headwater.run("volume", "add", "a.b.c", "s3://lake/old").stderr == ""
    done = headwater.run("volume", "add", "a.b.c", "s3://lake/new")
    assert done.stderr == "a.b.c was registered at s3://lake/old, and has been moved.\n"
