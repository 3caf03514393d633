# An output's digest covers its input, settings, tools and code, so the inputs' times count for nothing.
# Bad data is an output like any other, which assembly turns into an exclusion.
cleaning, protonation, surface, potential = map(
    structures.job, [paths.CLEANED, paths.PROTONATED, paths.SURFACE, paths.POTENTIAL]
)


rule clean_structure:
    input:
        structure=ancient(cleaning.file),
        fetched=ancient(build.fetched),
    output:
        atoms=paths.CLEANED,
    log:
        paths.LOGS["cleaned"],
    group:
        "prepare"
    conda:
        "../../envs/surfdom.yaml"
    threads: 1
    resources:
        mem_mb=needs.structure_mb(cleaning),
        runtime=needs.structure_minutes(cleaning),
    params:
        name=cleaning.name,
        source=cleaning.source,
        settings=cleaning.settings,
        running=cleaning.running,
    message:
        "Cleaning {params.name}"
    shell:
        "surfdom step clean-structure {params.source:q}"
        " {params.settings:q} --out {output:q} {params.running:q} > {log:q} 2>&1"


rule protonate_structure:
    input:
        atoms=ancient(protonation.input(0)),
    output:
        atoms=paths.PROTONATED,
    log:
        paths.LOGS["protonated"],
    group:
        "prepare"
    conda:
        "../../envs/surfdom.yaml"
    threads: 1
    resources:
        mem_mb=needs.structure_mb(protonation),
        runtime=needs.structure_minutes(protonation),
    params:
        name=protonation.name,
        settings=protonation.settings,
        running=protonation.running,
    message:
        "Protonating {params.name}"
    shell:
        "surfdom step protonate-structure --atoms {input.atoms:q} {params.settings:q}"
        " --out {output:q} {params.running:q} > {log:q} 2>&1"


rule compute_surface:
    input:
        atoms=ancient(surface.input(0)),
    output:
        surface=paths.SURFACE,
    log:
        paths.LOGS["surfaces"],
    group:
        "prepare"
    conda:
        "../../envs/surfdom.yaml"
    threads: 1
    resources:
        mem_mb=needs.structure_mb(surface),
        runtime=needs.structure_minutes(surface),
    params:
        name=surface.name,
        settings=surface.settings,
        running=surface.running,
    message:
        "Computing the surface of {params.name}"
    shell:
        "surfdom step compute-surface --atoms {input.atoms:q} {params.settings:q} --out {output:q}"
        " {params.running:q} > {log:q} 2>&1"


rule compute_potential:
    input:
        atoms=ancient(potential.input(0)),
        surface=ancient(potential.input(1)),
    output:
        potential=paths.POTENTIAL,
    log:
        paths.LOGS["potentials"],
    group:
        "prepare"
    conda:
        "../../envs/surfdom.yaml"
    threads: 1
    resources:
        mem_mb=needs.structure_mb(potential),
        runtime=needs.structure_minutes(potential),
    params:
        name=potential.name,
        settings=potential.settings,
        running=potential.running,
    message:
        "Computing the potential of {params.name}"
    shell:
        "surfdom step compute-potential --atoms {input.atoms:q} --surface {input.surface:q}"
        " {params.settings:q} --out {output:q}"
        " {params.running:q} > {log:q} 2>&1"
