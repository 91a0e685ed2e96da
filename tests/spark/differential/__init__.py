"""Checks every promise about random tables and queries against what Spark returns."""
