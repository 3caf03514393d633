include: "workflow/Snakefile"


# An included file's default target is discarded, so this one stands here.
rule all:
    default_target: True
    input:
        build.everything,
