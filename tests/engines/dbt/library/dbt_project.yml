name: library
profile: library
flags:
  send_anonymous_usage_stats: false
models:
  library:
    +materialized: table
