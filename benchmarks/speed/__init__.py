"""Times the installed command line, jails included, beside a peer or a baseline. `scripts/bench` runs it.

Each row in docs/measurements.md is a module whose `lines(folder)` builds its inputs in `folder`, and yields
lines of the table. `timing` holds the clock, `days`, `desks` and `rooms` make inputs, and `baselines` holds
the programs that stand in where there is no peer.
"""
