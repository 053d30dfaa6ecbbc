"""Reads custom lineage in Informatica's formats: a links.csv, alone or with its class files."""
