"""The HTML report on all tables of a `data_root`. `runs/reporting.py` finds the tables."""
