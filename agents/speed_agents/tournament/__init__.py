"""What `run_tournament` and `speed tournament`, `compare`, `handicap` and `check` are made of.

`opening` turns options into a `Tournament`, whose players `entering/` finds. A `Schedule` cuts their games
into jobs, workers turn each job into a `JobResult`, `Totals` adds those up, and `results` makes of it the one
document from which `report/` draws the terminal, CSV files and page. `stored/` keeps entries and games.
"""
