# The curves go to logs/metrics.csv in the run's folder, and nowhere else.
name: csv
