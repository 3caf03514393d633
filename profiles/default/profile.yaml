# Snakemake loads this by itself. It overrides a site's profile, so site settings do not belong here.
rerun-incomplete: true
scheduler: greedy
rerun-triggers: mtime # settings, tools and code count through digests, which need nothing from .snakemake/
scheduler-subsample: 32 # it would otherwise weigh every waiting job each time that one ends
