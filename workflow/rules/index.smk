# The shards and index.json are no outputs: Snakemake would delete them, and a later run keeps those that still hold.
rule plan_index:
    input:
        datasets=planner.indexed,
        due=planner.due(steps.index),
    output:
        plan=paths.INDEX_PLAN,
    log:
        paths.LOGS["plan_index"],
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        settings=arguments.indexing,
        jobs=len(build.index_jobs),
        index=paths.INDEX,
    message:
        "Listing the index's targets"
    shell:
        "surfdom step plan-index {params.settings:q} --jobs {params.jobs} --index {params.index:q}"
        " --out {output.plan:q} > {log:q} 2>&1"


rule index_shards:
    input:
        plan=paths.INDEX_PLAN,
    output:
        shards=paths.INDEX_JOB,
    log:
        paths.LOGS["index"],
    conda:
        "../../envs/surfdom.yaml"
    resources:
        mem_mb=needs.more_on_retry(4000),
        runtime=needs.more_on_retry(needs.index_minutes(build)),
    params:
        jobs=len(build.index_jobs),
        index=paths.INDEX,
    message:
        "Indexing part {wildcards.job}"
    shell:
        "surfdom step index-shards --plan {input.plan:q} --job {wildcards.job} --jobs {params.jobs}"
        " --index {params.index:q} --out {output.shards:q} > {log:q} 2>&1"


rule finish_index:
    input:
        shards=build.index_jobs,
        due=planner.due(steps.index),
    output:
        skipped=paths.INDEX_SKIPPED,
    log:
        paths.LOGS["finish_index"],
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        index=subpath(output.skipped, parent=True),
    message:
        "Finishing the index"
    shell:
        "surfdom step finish-index --index {params.index:q} --due {input.due:q} > {log:q} 2>&1"


rule index:
    input:
        build.index,
    localrule: True
