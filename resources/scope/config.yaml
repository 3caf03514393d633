# The SCOPe check, from the PDB's own files: surfdom build scores --configfile resources/scope/config.yaml
catalog: {source: table, table: "{resources}/scope/check.tsv"}
queries: {source: table, table: "{resources}/scope/check_queries.tsv"}
collection: {unit: domain} # a row without ranges is the whole chain
tracks: [shape]
methods: [volume, 3dzd, fit, fit-profile, tmalign]
