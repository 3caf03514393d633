$schema: https://json-schema.org/draft/2020-12/schema
description: surfdom's configuration, after it is laid over the defaults in config.yaml
type: object
additionalProperties: false
$defs:
  text: {type: string, minLength: 1}
  name: {type: string, pattern: "^[^;\\x00-\\x1f]{1,40}$", title: "a name of 1 to 40 characters without ';'"}
  names: {type: array, items: {$ref: "#/$defs/name"}, uniqueItems: true}
  track: {enum: [shape, electro]}
  tracks: {type: array, items: {$ref: "#/$defs/track"}, minItems: 1, uniqueItems: true}
  share: {type: number, minimum: 0, maximum: 1}
properties:
  catalog:
    type: object
    additionalProperties: false
    properties:
      source: {enum: [pfam, sifts, table, lock], description: Where the list of chains and families comes from}
      pfam_url: {$ref: "#/$defs/text", description: "A Pfam release, as a URL or a folder"}
      sifts_url: {$ref: "#/$defs/text", description: "SIFTS's TSV files, as a URL or a folder"}
      wwpdb_url: {$ref: "#/$defs/text", description: "The wwPDB's derived data, as a URL or a folder"}
      table: {type: [string, "null"], description: "The table, for the sources `table` and `lock`"}
      nmr_resolution: {type: number, exclusiveMinimum: 0, description: "The resolution in Å that an NMR entry counts as"}
  structures:
    type: object
    additionalProperties: false
    properties:
      sources:
        type: array
        items: {$ref: "#/$defs/text"}
        description: "URL templates, path templates and folders, tried in order"
      max_rebuilt_share: {$ref: "#/$defs/share", description: A chain that lacks more of its heavy atoms is excluded}
      max_excluded_share: {$ref: "#/$defs/share", description: The build stops if more of the collection fails}
      keep_metals: {type: boolean, description: Bound metal ions stay in the surface and the potential}
      min_plddt: {type: [number, "null"], minimum: 0, maximum: 100, description: "A predicted model loses its less confident residues, on a scale of 1 or 100"}
  download:
    type: object
    additionalProperties: false
    properties:
      attempts: {type: integer, minimum: 1, maximum: 20, description: Attempts for each file}
      timeout_s: {type: number, exclusiveMinimum: 0, description: How long a server may stay silent}
      backoff_s: {type: number, minimum: 0, description: "The first wait between attempts, which then doubles"}
  families:
    type: array
    description: "The classes, each with its Pfam accessions or a table's labels"
    items:
      type: object
      additionalProperties: false
      required: [name, pfam]
      properties:
        name: {$ref: "#/$defs/name"}
        pfam: {$ref: "#/$defs/names", minItems: 1}
  composites:
    type: array
    description: Unions of classes that are scored besides them
    items:
      type: object
      additionalProperties: false
      required: [name, of]
      properties:
        name: {$ref: "#/$defs/name"}
        of: {$ref: "#/$defs/names", minItems: 1}
  collection:
    type: object
    additionalProperties: false
    properties:
      unit: {enum: [chain, domain], description: "An item is a whole chain, or each domain cut from it"}
      max_identity: {type: [number, "null"], exclusiveMinimum: 0, maximum: 100, description: No two items are more identical}
  queries:
    type: object
    additionalProperties: false
    properties:
      source: {enum: [paper, best, table], description: "The paper's Table A.6, each class's best-resolved domains, or a table"}
      per_family: {type: integer, minimum: 1, description: "Queries for each class, for the source `best`"}
      table: {type: [string, "null"], description: "The table, for the source `table`"}
  protonation:
    type: object
    additionalProperties: false
    properties:
      ph: {type: number, minimum: 0, maximum: 14, description: The pH for PROPKA's titration states}
      force_field: {enum: [PARSE, AMBER, CHARMM, TYL06, PEOEPB, SWANSON], description: pdb2pqr's charges and radii}
  surface:
    type: object
    additionalProperties: false
    properties:
      engine: {enum: [edt, edtsurf], description: The built-in distance transform or the EDTSurf program}
      probe_radius: {type: number, minimum: 0.5, maximum: 2, description: In Å}
      scale: {type: number, minimum: 2, maximum: 8, description: Voxels per Å}
      max_box: {type: [integer, "null"], minimum: 50, description: "`edt` lowers the scale, never below 2, to keep its grid's longest side to this many voxels; `null` lifts the cap"}
  electrostatics:
    type: object
    additionalProperties: false
    properties:
      sampler: {enum: [grid, multivalue], description: Built-in trilinear interpolation or APBS's multivalue program}
      ionic_strength: {type: number, minimum: 0, maximum: 5, description: Of a 1:1 salt in mol/L}
      protein_dielectric: {type: number, minimum: 1, description: Inside the protein}
      solvent_dielectric: {type: number, minimum: 1, description: In the solvent}
      grid_spacing: {type: number, minimum: 0.1, maximum: 2, description: The spacing in Å that APBS's grid aims at}
      sampling_offset: {type: number, minimum: 0, maximum: 10, description: "How far outside each vertex, in Å, the potential is read"}
      max_memory_mb: {type: integer, minimum: 100, description: APBS's grid is coarsened to fit this}
  ply_format: {enum: [binary, ascii], description: How meshes are written}
  time_limit_s: {type: number, exclusiveMinimum: 0, description: For each external program on one structure}
  training:
    type: object
    additionalProperties: false
    properties:
      families: {$ref: "#/$defs/names", description: Pfam accessions outside the benchmark for the networks that need labels}
      table: {type: [string, "null"], description: "A table of domains to train on, in place of the families"}
      per_family: {type: integer, minimum: 1, description: The most proteins taken from each}
  learning:
    type: object
    additionalProperties: false
    properties:
      vertices: {type: integer, minimum: 100, maximum: 100000, description: For each exported mesh}
  splits:
    type: object
    additionalProperties: false
    properties:
      by: {enum: [sequence, family], description: "Whole sequence clusters, or whole classes too"}
      max_identity: {type: number, exclusiveMinimum: 0, maximum: 100, description: Between two splits}
      validation: {$ref: "#/$defs/share", description: The share of the items to aim at}
      test: {$ref: "#/$defs/share", description: Likewise}
  index:
    type: object
    additionalProperties: false
    properties:
      targets: {type: array, items: {type: string, minLength: 1}, description: "Files, folders, tar archives or datasets; if none, the build's collection"}
      track: {enum: [shape, electro], description: "`electro` also keeps the potential"}
      jobs: {type: integer, minimum: 1, maximum: 10000, description: How many jobs share the work}
  tracks: {$ref: "#/$defs/tracks", description: "`shape`, `electro` or both"}
  methods: {$ref: "#/$defs/names", description: The built-in methods and references to score}
  method_options:
    type: object
    additionalProperties: {type: object}
    description: "Options by method, such as `{dgcnn: {epochs: 50}}`"
  models:
    type: array
    description: Trained models to use in place of training
    items:
      type: object
      additionalProperties: false
      required: [method, folder]
      properties:
        method: {$ref: "#/$defs/name"}
        track: {$ref: "#/$defs/track"}
        folder: {$ref: "#/$defs/text"}
  custom_methods:
    type: array
    description: "Your own methods, each a command or a Python function"
    items:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: "#/$defs/name"}
        command: {$ref: "#/$defs/text"}
        function: {type: string, pattern: "^.+:\\w+$", title: "FILE.py:FUNCTION or MODULE:FUNCTION"}
        tracks: {$ref: "#/$defs/tracks"}
        similarity: {type: boolean}
  matrices:
    type: array
    description: Matrices that you computed elsewhere
    items:
      type: object
      additionalProperties: false
      required: [name, file]
      properties:
        name: {$ref: "#/$defs/name"}
        file: {$ref: "#/$defs/text"}
        track: {$ref: "#/$defs/track"}
        similarity: {type: boolean}
        rows: {enum: [queries, collection]}
  seed: {type: integer, minimum: 0, maximum: 4294967295, description: "For the collection's numbering, sampling, training and intervals"}
