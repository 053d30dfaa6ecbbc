"""links.csv and custom sources: `headwater import links` and `POST /api/v1/links/import`.

`record` reads an upload with `readers.links` into a `plan`, which is the preview. The plan finds
what each row names (`resolution`, `ends`, `directory`). Applying it is a background task, in which
`store` records the plan: its `parts` and `external_ids`, in `turns`.
"""
