# The SHREC 2021 protein-domain benchmark. These are also the defaults under any configuration of your own,
# which needs only the keys that it changes. docs/configuration.md describes every key.

catalog:
  source: pfam # pfam | sifts (today's PDB) | table (your own list) | lock (repeat a build)
  pfam_url: https://ftp.ebi.ac.uk/pub/databases/Pfam/releases/Pfam33.1
  sifts_url: https://ftp.ebi.ac.uk/pub/databases/msd/sifts/flatfiles/tsv
  wwpdb_url: https://files.wwpdb.org/pub/pdb/derived_data
  table: null
  nmr_resolution: 2.25 # Å

structures:
  sources: # tried in order
    - https://files.rcsb.org/download/{id}.cif.gz
    - https://ftp.ebi.ac.uk/pub/databases/pdb/data/structures/divided/mmCIF/{middle}/{id}.cif.gz
    - https://files.wwpdb.org/pub/pdb/data/structures/obsolete/mmCIF/{middle}/{id}.cif.gz
  max_rebuilt_share: 0.3 # of a chain's heavy atoms
  max_excluded_share: 0.1 # of the collection
  keep_metals: false # the paper strips them
  min_plddt: null # trims predicted models, such as at 70

download: {attempts: 6, timeout_s: 60, backoff_s: 1}

families:
  - {name: SH3, pfam: [PF00018]}
  - {name: SH3_2, pfam: [PF07653]}
  - {name: SH2, pfam: [PF00017]}
  - {name: PDZ, pfam: [PF00595]}
  - {name: PDZ_6, pfam: [PF17820]}
  - {name: m50, pfam: [PF02163]}
  - {name: STAT, pfam: [PF02864]}
  - {name: zf-C2H2, pfam: [PF00096]}
  - {name: PHD, pfam: [PF00628]}
  - {name: Bromodomain, pfam: [PF00439]}

composites:
  - {name: SH3-like, of: [SH3, SH3_2]}
  - {name: PDZ-like, of: [PDZ, PDZ_6]}

collection:
  unit: chain # chain | domain
  max_identity: null # thins it, such as at 0.9

queries:
  source: paper # paper (resources/shrec2021/queries.tsv, its Table A.6) | best | table
  per_family: 1
  table: null

protonation: {ph: 7.2, force_field: PARSE}

surface:
  engine: edt # edt | edtsurf
  probe_radius: 1.4 # Å
  scale: 4.0 # voxels per Å
  max_box: 300 # voxels along the longest side; null lifts the cap

electrostatics:
  sampler: grid # grid | multivalue
  ionic_strength: 0.0 # mol/L
  protein_dielectric: 2.0
  solvent_dielectric: 78.54
  grid_spacing: 0.5 # Å
  sampling_offset: 0.0 # Å along the outward normal
  max_memory_mb: 4000

ply_format: binary # binary | ascii
time_limit_s: 3600 # for each external program

# For the networks that learn from labels: small, well-sampled domains outside the benchmark's families.
training:
  table: null # a list of domains in place of the families, such as "{resources}/scope/training.tsv"
  per_family: 30
  families:
    - PF00014 # Kunitz_BPTI
    - PF00030 # Crystall
    - PF00034 # Cytochrom_C
    - PF00059 # Lectin_C
    - PF00062 # Lys
    - PF00087 # Toxin_TOLIP
    - PF00092 # VWA
    - PF00160 # Pro_isomerase
    - PF00169 # PH
    - PF00179 # UQ_con
    - PF00254 # FKBP_C
    - PF00364 # Biotin_lipoyl
    - PF00381 # PTS-HPr
    - PF00397 # WW
    - PF00505 # HMG_box
    - PF01187 # MIF

# For the target `learning`.
learning: {vertices: 3000}
splits: {by: sequence, max_identity: 0.3, validation: 0.1, test: 0.1} # by: sequence | family

# For the target `index`. Without targets, it indexes the collection.
index: {targets: [], track: shape, jobs: 4}

tracks: [shape, electro]
methods: [volume, 3dzd, 3dzd-net, proteinnet, appfd, pwksm, dgcnn, fit, fit-profile, tmalign]
method_options: {}
models: []
custom_methods: []
matrices: []
seed: 0
