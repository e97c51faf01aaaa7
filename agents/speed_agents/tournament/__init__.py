"""What `speed tournament`, `speed handicap` and `speed check` are made of. The commands are the interface.

A `Plan` cuts the games into jobs, workers turn each job into an `Outcome`, a `Ledger` adds those up, and
`results` makes of it the one document from which the terminal, the CSV files and the page are drawn.
"""
