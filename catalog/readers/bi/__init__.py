"""What the readers of BI files share.

A tool's reader describes its data sources and dashboards in the terms of `model`, and gives them to
`scripts.add_datasets`. That writes each as SQL, so that it is recorded like the rest of a folder.
"""
