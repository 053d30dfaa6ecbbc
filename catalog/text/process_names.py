"""When a process's name is worth saying."""


def repeats_name(process: str, table: str) -> bool:
    """Whether a process is named after the table that it writes, as a dbt model or a file is."""
    return process.removesuffix(".sql").split(".")[-1] == table
