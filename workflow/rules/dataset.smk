# The manifest lists the meshes. Their folders are no outputs, since Snakemake would empty them of a user's files.
rule assemble_dataset:
    input:
        plan=ancient(paths.PLAN),
        worklist=planner.worklist,
        prepared=planner.prepared,
        training_lock=build.training_lock,
        due=planner.due(steps.assembly),
    output:
        manifest=paths.MANIFEST,
        queries="results/{set}/queries.tsv",
        collection=report("results/{set}/collection.tsv", category="Dataset", labels={"table": "{set}"}),
        excluded="results/{set}/excluded.tsv",
        lock=paths.LOCK,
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


rule export_learning:
    input:
        datasets=planner.datasets(steps.export),
        due=planner.due(steps.export),
    output:
        table=paths.EXPORTED_ITEMS,
    log:
        paths.LOGS["export"],
    conda:
        "../../envs/surfdom.yaml"
    threads: needs.export_threads
    resources:
        mem_mb=needs.more_on_retry(6000),
        runtime=needs.more_on_retry(needs.export_minutes),
    params:
        dataset=paths.DATASET.format(set="datasets"),
        folder=subpath(output.table, parent=True),
        settings=arguments.export,
        cache=arguments.cache,
    message:
        "Exporting for machine learning"
    shell:
        "surfdom step export-learning --dataset {params.dataset:q} {params.settings:q} --out {params.folder:q}"
        " {params.cache} --threads {threads} --due {input.due:q} > {log:q} 2>&1"


rule learning:
    input:
        build.learning,
    localrule: True
