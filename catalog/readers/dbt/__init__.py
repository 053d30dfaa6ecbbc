"""Reads the artifacts of a dbt project."""
