"""What the Snakemake rules call."""

STARTED = "Building in "  # begins the line that is printed before the first job
LAUNCH_VARIABLE = "SURFDOM_LAUNCH_DIR"
COST = "cost: "  # begins the last line of a job's log
