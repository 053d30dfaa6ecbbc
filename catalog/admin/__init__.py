"""What administrators change: users, groups, tokens and grants. Each change is audited."""
