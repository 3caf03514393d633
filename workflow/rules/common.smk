def earlier_download(wildcards):
    """One set is fetched after the other, so that the limit on connections holds for the whole build."""
    return [] if wildcards.set == "datasets" else ancient(paths.FETCHED.format(set="datasets"))


def prepared_structures(wildcards):
    return build.prepared(checkpoints.fetch_structures.get(set=wildcards.set).output.fetched)
