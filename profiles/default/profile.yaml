# Snakemake loads this by itself. It overrides a site's profile, so site settings do not belong here.
rerun-incomplete: true
scheduler: greedy
rerun-triggers: mtime # settings, tools and code count through digests, which need nothing from .snakemake/
