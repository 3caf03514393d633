rule score_matrices:
    input:
        manifest=paths.MANIFEST.format(set="datasets"),
        matrices=build.matrices,
    output:
        tables=[
            report(path, caption="../report/scores.rst", category="Scores", labels={"table": name})
            for name, path in paths.SCORE_TABLES.items()
        ],
        notes=paths.NOTES,
    log:
        "logs/score.log",
    conda:
        "../../envs/surfdom.yaml"
    threads: 1
    resources:
        mem_mb=needs.more_on_retry(2000),
        runtime=needs.more_on_retry(15),
    params:
        settings=build.scoring,
        code=paths.SCORING_CODE,
    message:
        "Scoring"
    shell:
        "surfdom_job score {input.manifest:q} {params.settings:q} > {log:q} 2>&1"


rule write_report:
    input:
        manifest=paths.MANIFEST.format(set="datasets"),
        matrices=build.matrices,
        scores=paths.SCORE_TABLES.values(),
        notes=paths.NOTES,
    output:
        page=report(paths.REPORT, category="Report", labels={"page": "report"}),
        similarities="results/scores/query_similarity.tsv",
        figures=report(
            directory("results/figures"),
            patterns=["{name}.svg"],
            category="Figures",
            labels={"figure": "{name}"},
        ),
    log:
        "logs/report.log",
    conda:
        "../../envs/surfdom.yaml"
    threads: build.needs.report_threads
    resources:
        mem_mb=needs.more_on_retry(4000),
        runtime=needs.more_on_retry(30),
    params:
        settings=build.scoring,
        code=paths.REPORT_CODE,
    message:
        "Writing the report"
    shell:
        "surfdom_job --threads {threads} report {input.manifest:q} {output.page:q} {params.settings:q} > {log:q} 2>&1"


rule scores:
    input:
        build.scores,
    localrule: True
