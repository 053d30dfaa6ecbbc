- id: headwater-preflight
  name: Headwater preflight
  description: Says what a commit would break in the tables that its SQL, dbt and Python make.
  language: python
  entry: headwater preflight --base HEAD
  args: [.]
  pass_filenames: false
  # A commit that only deletes a file has no files to pass, and may break the most.
  always_run: true
