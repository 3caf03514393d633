def earlier_download(wildcards):
    """One set is fetched after the other, so that the limit on connections holds for the whole build."""
    return [] if wildcards.set == "datasets" else ancient(paths.FETCHED.format(set="datasets"))


def prepared_structures(wildcards):
    """It waits for every set: a later checkpoint would make Snakemake submit running groups a second time."""
    fetched = {name: checkpoints.fetch_structures.get(set=name).output.fetched for name in build.sets}
    return build.prepared(fetched[wildcards.set])
