# Snakemake sees the input `due` as new unless a rule's files still fit its receipt (surfdom.workflow.receipts).
rule download_catalog:
    input:
        due=planner.due(steps.download),
    output:
        table="cache/catalog/{source}/{name}",
    log:
        paths.LOGS["download"],
    wildcard_constraints:
        source="[0-9a-f]+",
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        url=arguments.catalog_url,
        limits=arguments.downloading,
    message:
        "Downloading {params.url}"
    shell:
        "surfdom step download-catalog --url {params.url:q} {params.limits:q} --out {output.table:q}"
        " --due {input.due:q} > {log:q} 2>&1"


rule select_chains:
    input:
        tables=build.table_files,
        due=planner.due(steps.benchmark),
    output:
        plan=paths.PLAN.format(set="datasets"),
        selection=report(
            paths.SELECTIONS["datasets"], category="Dataset", labels={"table": "benchmark selection"}
        ),
    log:
        paths.LOGS["select"].format(set="datasets"),
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        settings=arguments.benchmark,
    message:
        "Selecting chains"
    shell:
        "surfdom step select-chains {params.settings:q} --plan {output.plan:q}"
        " --selection {output.selection:q} --due {input.due:q} > {log:q} 2>&1"


rule select_training_chains:
    input:
        tables=build.table_files,
        due=planner.due(steps.training),
    output:
        plan=paths.PLAN.format(set="training"),
        selection=report(
            paths.SELECTIONS["training"], category="Dataset", labels={"table": "training selection"}
        ),
    log:
        paths.LOGS["select"].format(set="training"),
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        settings=arguments.training,
    message:
        "Selecting chains for training"
    shell:
        "surfdom step select-chains {params.settings:q} --plan {output.plan:q}"
        " --selection {output.selection:q} --due {input.due:q} > {log:q} 2>&1"


checkpoint fetch_structures:
    input:
        plan=paths.PLAN,
        after=planner.earlier_download,
        due=planner.due(steps.fetching),
    output:
        fetched=paths.FETCHED,
    log:
        paths.LOGS["fetch"],
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        sources=arguments.sources,
        limits=arguments.downloading,
        share=build.config["structures"]["max_excluded_share"],
    message:
        "Fetching the structures for results/{wildcards.set}"
    shell:
        "surfdom step fetch-structures --plan {input.plan:q} {params.sources:q} {params.limits:q}"
        " --max-excluded-share {params.share} --out {output.fetched:q} --due {input.due:q} > {log:q} 2>&1"


rule catalog:
    input:
        build.catalog,
    localrule: True


rule fetch:
    input:
        build.downloads,
    localrule: True
