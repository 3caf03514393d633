rule compare_backbones:
    input:
        datasets=planner.datasets(steps.matrix),
        due=planner.due(steps.matrix),
    output:
        matrix=report(
            paths.MATRIX, caption="../report/matrix.rst", category="Matrices", labels={"of": "{entrant}"}
        ),
    log:
        paths.LOGS["compare"],
    wildcard_constraints:
        entrant=build.pattern("reference"),
    conda:
        "../../envs/surfdom.yaml"
    threads: comparing.threads
    resources:
        mem_mb=comparing.mb,
        runtime=comparing.minutes,
    params:
        title=arguments.title,
        dataset=paths.DATASET.format(set="datasets"),
    message:
        "Ranking with {params.title}"
    shell:
        "surfdom step compare-backbones --dataset {params.dataset:q} --out {output.matrix:q}"
        " --threads {threads} --due {input.due:q} > {log:q} 2>&1"


rule run_custom_method:
    input:
        datasets=planner.datasets(steps.matrix),
        due=planner.due(steps.matrix),
    output:
        matrix=report(
            paths.MATRIX, caption="../report/matrix.rst", category="Matrices", labels={"of": "{entrant}"}
        ),
    log:
        paths.LOGS["compare"],
    wildcard_constraints:
        entrant=build.pattern("custom"),
    conda:
        "../../envs/surfdom.yaml"
    threads: comparing.threads
    resources:
        mem_mb=comparing.mb,
        runtime=comparing.minutes,
    params:
        title=arguments.title,
        dataset=paths.DATASET.format(set="datasets"),
        method=arguments.custom,
        cache=arguments.cache,
    message:
        "Ranking with {params.title}"
    shell:
        "surfdom step run-custom-method --dataset {params.dataset:q} {params.method:q}"
        " --out {output.matrix:q} {params.cache} --threads {threads} --due {input.due:q}"
        " > {log:q} 2>&1"


rule import_matrix:
    input:
        file=ancient(build.matrix_file),
        datasets=planner.datasets(steps.matrix),
        due=planner.due(steps.matrix),
    output:
        matrix=report(
            paths.MATRIX, caption="../report/matrix.rst", category="Matrices", labels={"of": "{entrant}"}
        ),
    log:
        paths.LOGS["compare"],
    wildcard_constraints:
        entrant=build.pattern("matrix"),
    conda:
        "../../envs/surfdom.yaml"
    threads: 1
    resources:
        mem_mb=needs.more_on_retry(4000),
        runtime=needs.more_on_retry(10),
    params:
        title=arguments.title,
        dataset=paths.DATASET.format(set="datasets"),
        settings=arguments.imported,
        numberings=paths.NUMBERINGS,
    message:
        "Reading the matrix of {params.title}"
    shell:
        "surfdom step import-matrix {params.settings:q}"
        " --dataset {params.dataset:q} --numberings {params.numberings} --out {output.matrix:q}"
        " --due {input.due:q} > {log:q} 2>&1"
