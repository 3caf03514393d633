# The manifest lists the meshes. Their folders are no outputs, since Snakemake would empty them of a user's files.
rule assemble_dataset:
    input:
        plan=ancient(paths.PLAN),
        worklist=planner.worklist,
        prepared=planner.prepared,
        due=planner.due(steps.assembly),
    output:
        manifest=paths.MANIFEST,
        queries="results/{set}/queries.tsv",
        collection=report("results/{set}/collection.tsv", category="Dataset", labels={"table": "{set}"}),
        excluded="results/{set}/excluded.tsv",
        lock="results/{set}/lock.tsv",
    log:
        paths.LOGS["assemble"],
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        folder=paths.DATASET,
        settings=arguments.layout,
        seconds=build.config["time_limit_s"],
    message:
        "Assembling {params.folder}"
    shell:
        "surfdom step assemble-dataset --plan {input.plan:q} --worklist {input.worklist:q}"
        " --name {wildcards.set} {params.settings:q} --out {params.folder:q}"
        " --time-limit-s {params.seconds} --due {input.due:q} > {log:q} 2>&1"


rule datasets:
    input:
        build.datasets,
    localrule: True
