describing, training, comparing = needs.describing(build), needs.learning(build), needs.comparing(build)


rule describe_surfaces:
    input:
        datasets=planner.datasets(steps.descriptions),
        due=planner.due(steps.descriptions),
    output:
        descriptions=paths.DESCRIPTIONS,
    log:
        paths.LOGS["describe"],
    wildcard_constraints:
        entrant=build.pattern("method", "control"),
    conda:
        "../../envs/surfdom.yaml"
    threads: describing.threads
    resources:
        mem_mb=describing.mb,
        runtime=describing.minutes,
    params:
        title=arguments.title,
        dataset=paths.DATASET,
        method=arguments.method,
        cache=arguments.cache,
    message:
        "Describing {params.dataset} for {params.title}"
    shell:
        "surfdom step describe-surfaces --dataset {params.dataset:q} {params.method:q}"
        " --out {output.descriptions:q} {params.cache} --threads {threads} --due {input.due:q}"
        " > {log:q} 2>&1"


rule learn_model:
    input:
        descriptions=build.described_examples,
        datasets=planner.datasets(steps.model),
        due=planner.due(steps.model),
    output:
        model=paths.MODEL,
    log:
        paths.LOGS["learn"],
    wildcard_constraints:
        entrant=build.pattern("method", "control"),
    conda:
        "../../envs/surfdom.yaml"
    threads: training.threads
    resources:
        mem_mb=training.mb,
        runtime=training.minutes,
    params:
        title=arguments.title,
        method=arguments.method,
        labels=arguments.labels,
        folder=subpath(output.model, parent=True),
        cache=arguments.cache,
    message:
        "Training {params.title}"
    shell:
        "surfdom step learn-model --descriptions {input.descriptions:q} {params.labels:q}"
        " {params.method:q} --out {params.folder:q} {params.cache} --threads {threads}"
        " --due {input.due:q} > {log:q} 2>&1"


rule compare_surfaces:
    input:
        descriptions=paths.DESCRIPTIONS.replace("{set}", "datasets"),
        model=build.model_file,
        datasets=planner.datasets(steps.matrix),
        due=planner.due(steps.matrix),
    output:
        matrix=report(
            paths.MATRIX, caption="../report/matrix.rst", category="Matrices", labels={"of": "{entrant}"}
        ),
        poses=paths.POSES,
    log:
        paths.LOGS["compare"],
    wildcard_constraints:
        entrant=build.pattern("method", "control"),
    conda:
        "../../envs/surfdom.yaml"
    threads: comparing.threads
    resources:
        mem_mb=comparing.mb,
        runtime=comparing.minutes,
    params:
        title=arguments.title,
        method=arguments.method,
        model=arguments.model,
        cache=arguments.cache,
    message:
        "Ranking with {params.title}"
    shell:
        "surfdom step compare-surfaces --descriptions {input.descriptions:q} {params.model:q}"
        " {params.method:q} --out {output.matrix:q} --poses {output.poses:q} {params.cache}"
        " --threads {threads} --due {input.due:q} > {log:q} 2>&1"
