"""Benchmarks, with their peers in the same run. `./dev bench --help` lists them."""
