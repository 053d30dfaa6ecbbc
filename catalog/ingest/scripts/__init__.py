"""SQL that is stored, so that it can be read again when a missing schema arrives.

A `new` script is read outside the write lock (`reader`), against the catalog as it was when the
script ran (`script_catalog`). Its observations replace those of its last reading (`store`). When a
schema that it `needs` arrives, it becomes `pending`, and is read again. The rows of a log share the
reading of their template (`log_templates`) for as long as the catalog is `steady`. The files of
an import are put in order by their `drafts`, and skipped by their `receipts` unless `overtaken`.
"""
