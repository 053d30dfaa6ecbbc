"""Column lineage from pandas code. The code is only ever parsed, never run."""

from catalog.readers.pandas_code.model import (
    CodeError,
    Input,
    OutputColumn,
    Passing,
    Reading,
    Source,
)
from catalog.readers.pandas_code.program import read_pandas

__all__ = ["CodeError", "Input", "OutputColumn", "Passing", "Reading", "Source", "read_pandas"]
