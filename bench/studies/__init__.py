"""Benchmarks that set up a case of their own: `python -m bench.studies.NAME`.

Those with targets have `figures()`, and are part of the table of `python -m bench`.
"""
