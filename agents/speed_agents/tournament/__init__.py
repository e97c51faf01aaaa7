"""What `speed tournament`, `speed handicap` and `speed check` are made of. The commands are the interface.

A `Schedule` cuts the games into jobs, workers turn each job into a `JobResult`, `Totals` adds those up,
and `results` makes of it the one document from which `report/` draws the terminal, CSV files and page.
"""
