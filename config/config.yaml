# Your settings, laid over the defaults, which build the SHREC 2021 benchmark. For example:
#
# families:
#   - {name: WW, pfam: [PF00397]}
#   - {name: SH3-like, pfam: [PF00018, PF07653]}
# queries: {source: best, per_family: 3}
# methods: [3dzd, fit]
seed: 0
