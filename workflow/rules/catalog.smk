rule download_catalog:
    output:
        table="cache/catalog/{source}/{name}",
    log:
        "logs/download_catalog/{source}/{name}.log",
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        url=build.catalog_url,
    message:
        "Downloading {params.url}"
    shell:
        "surfdom_job download-catalog {params.url:q} {output.table:q} > {log:q} 2>&1"


rule select_benchmark:
    input:
        tables=build.catalog_tables,
    output:
        plan=paths.PLAN.format(set="datasets"),
        selection=report(paths.SELECTION, category="Dataset", labels={"table": "selection"}),
    log:
        "logs/select/datasets.log",
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        settings=build.benchmark_selection,
        local_files=build.local_tables,
        code=paths.SELECTION_CODE,
    message:
        "Selecting chains"
    shell:
        "surfdom_job select {params.settings:q} {output.plan:q} {output.selection:q} > {log:q} 2>&1"


rule select_training:
    input:
        tables=build.catalog_tables,
    output:
        plan=paths.PLAN.format(set="training"),
        selection="results/catalog/training_selection.tsv",
    log:
        "logs/select/training.log",
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        settings=build.training_selection,
        local_files=build.local_tables,
        code=paths.SELECTION_CODE,
    message:
        "Selecting chains for training"
    shell:
        "surfdom_job select --training {params.settings:q} {output.plan:q} {output.selection:q} > {log:q} 2>&1"


rule catalog:
    input:
        build.plans,
    localrule: True
