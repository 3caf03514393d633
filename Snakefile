include: "workflow/Snakefile"


# An included file's default target is discarded, so this one stands here.
rule all:
    input:
        build.everything,
    default_target: True
