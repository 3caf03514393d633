checkpoint fetch_structures:
    input:
        plan=paths.PLAN,
        after=earlier_download,
    output:
        fetched=paths.FETCHED,
    log:
        "logs/fetch/{set}.log",
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        settings=build.fetching,
        local_files=build.local_structures,
        code=paths.FETCHING_CODE,
    message:
        "Fetching the structures for results/{wildcards.set}"
    shell:
        "surfdom_job fetch {input.plan:q} {output.fetched:q} {params.settings:q} > {log:q} 2>&1"


# It depends on the structure's checksum, not on a file, so that a new selection reruns only what is new.
rule prepare_structure:
    output:
        status=paths.PREPARED,
    log:
        "logs/prepare/{key}.log",
    conda:
        "../../envs/surfdom.yaml"
    threads: 1
    resources:
        mem_mb=needs.more_on_retry(build.needs.preparation_mb),
        runtime=needs.more_on_retry(build.needs.preparation_minutes),
    params:
        recipe=build.recipe,
        structure=build.structure_checksum,
        code=paths.PREPARATION_CODE,
    message:
        "Preparing {wildcards.key}"
    shell:
        "surfdom_job prepare {output.status:q} {params.recipe:q} > {log:q} 2>&1"


rule assemble_dataset:
    input:
        plan=paths.PLAN,
        fetched=paths.FETCHED,
        prepared=prepared_structures,
    output:
        manifest=paths.MANIFEST,
        queries="results/{set}/queries.tsv",
        collection=report("results/{set}/collection.tsv", category="Dataset", labels={"table": "{set}"}),
        excluded="results/{set}/excluded.tsv",
        lock="results/{set}/lock.tsv",
        folders=[directory(f"results/{{set}}/{name}") for name in (*build.config["tracks"], "structures")],
    log:
        "logs/assemble/{set}.log",
    localrule: True
    conda:
        "../../envs/surfdom.yaml"
    params:
        settings=build.assembly,
        code=paths.ASSEMBLY_CODE,
    message:
        "Assembling results/{wildcards.set}"
    shell:
        "surfdom_job assemble {input.plan:q} {input.fetched:q} {output.manifest:q} {params.settings:q} > {log:q} 2>&1"


rule fetch:
    input:
        build.downloads,
    localrule: True


rule datasets:
    input:
        build.datasets,
    localrule: True
