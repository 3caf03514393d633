rule score_matrices:
    input:
        matrices=build.matrices,
        datasets=planner.datasets(steps.scores),
        due=planner.due(steps.scores),
    output:
        tables=[
            report(path, caption="../report/scores.rst", category="Scores", labels={"table": name})
            for name, path in paths.SCORE_TABLES.items()
        ],
        notes=paths.NOTES,
    log:
        paths.LOGS["score"],
    conda:
        "../../envs/surfdom.yaml"
    threads: 1
    resources:
        mem_mb=needs.more_on_retry(2000),
        runtime=needs.more_on_retry(15),
    params:
        dataset=paths.DATASET.format(set="datasets"),
        matrices=arguments.scoring,
        scores=subpath(output.notes, parent=True),
    message:
        "Scoring"
    shell:
        "surfdom step score-matrices --dataset {params.dataset:q} {params.matrices:q}"
        " --out {params.scores} --due {input.due:q} > {log:q} 2>&1"


rule compare_queries:
    input:
        datasets=planner.datasets(steps.similarities),
        due=planner.due(steps.similarities),
    output:
        table=paths.SIMILARITIES,
    log:
        paths.LOGS["queries"],
    conda:
        "../../envs/surfdom.yaml"
    threads: 1
    resources:
        mem_mb=needs.more_on_retry(1000),
        runtime=needs.more_on_retry(15),
    params:
        dataset=paths.DATASET.format(set="datasets"),
    message:
        "Aligning the queries"
    shell:
        "surfdom step compare-queries --dataset {params.dataset:q} --out {output.table:q}"
        " --due {input.due:q} > {log:q} 2>&1"


rule write_report:
    input:
        matrices=build.matrices,
        poses=build.poses,
        scores=paths.SCORE_TABLES.values(),
        notes=paths.NOTES,
        similarities=paths.SIMILARITIES,
        worklist=planner.worklist,
        datasets=planner.datasets(steps.report),
        due=planner.due(steps.report),
    output:
        page=report(paths.REPORT, category="Report", labels={"page": "report"}),
        figures=report(
            directory(paths.REPORT_FIGURES),
            patterns=["{name}.svg"],
            category="Figures",
            labels={"figure": "{name}"},
        ),
    log:
        paths.LOGS["report"],
    conda:
        "../../envs/surfdom.yaml"
    threads: needs.report_threads
    resources:
        mem_mb=needs.more_on_retry(4000),
        runtime=needs.more_on_retry(30),
    params:
        dataset=paths.DATASET.format(set="datasets"),
        matrices=arguments.reporting,
        scores=subpath(input.notes, parent=True),
    message:
        "Writing the report"
    shell:
        "surfdom step write-report --dataset {params.dataset:q} {params.matrices:q}"
        " --scores {params.scores} --worklist {input.worklist:q}"
        " --out {output.page:q} --svg-copies {output.figures:q} --threads {threads} --due {input.due:q}"
        " > {log:q} 2>&1"


rule scores:
    input:
        build.scores,
    localrule: True
