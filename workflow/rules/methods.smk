rule learn_model:
    input:
        manifest=build.examples,
    output:
        folder=directory(paths.MODEL),
    log:
        "logs/learn/{track}/{method}.log",
    conda:
        "../../envs/surfdom.yaml"
    threads: build.needs.learning_threads
    resources:
        mem_mb=needs.more_on_retry(build.needs.method_mb),
        runtime=needs.more_on_retry(build.needs.learning_minutes),
    params:
        entrant=build.entrant_settings,
        code=build.entrant_code,
    message:
        "Training {wildcards.method} ({wildcards.track})"
    shell:
        "surfdom_job --threads {threads} learn {input.manifest:q} {output.folder:q} {params.entrant:q} > {log:q} 2>&1"


rule compare_surfaces:
    input:
        manifest=paths.MANIFEST.format(set="datasets"),
        files=build.entrant_files,
    output:
        matrix=report(
            paths.MATRIX,
            caption="../report/matrix.rst",
            category="Matrices",
            labels={"track": "{track}", "method": "{method}"},
        ),
    log:
        "logs/compare/{track}/{method}.log",
    conda:
        "../../envs/surfdom.yaml"
    threads: build.needs.comparison_threads
    resources:
        mem_mb=needs.more_on_retry(build.needs.method_mb),
        runtime=needs.more_on_retry(build.needs.comparison_minutes),
    params:
        entrant=build.entrant_settings,
        local_files=build.local_entrant_files,
        code=build.entrant_code,
    message:
        "Ranking with {wildcards.method} ({wildcards.track})"
    shell:
        "surfdom_job --threads {threads} compare {input.manifest:q} {output.matrix:q} {params.entrant:q} > {log:q} 2>&1"
