# A small offline example. It shows that every step works; its scores say nothing about a method's quality.
catalog: {source: table, table: "{resources}/demo/catalog.tsv"}
structures: {sources: ["{resources}/demo/structures"]}
families:
  - {name: zf-C2H2, pfam: [PF00096]}
  - {name: TNFR_c6, pfam: [PF00020]}
  - {name: Ldh_1_N, pfam: [PF00056]}
  - {name: Ldh_1_C, pfam: [PF02866]}
  - {name: Kunitz, pfam: [PF00014]} # has no query: a distractor
composites:
  - {name: Ldh, of: [Ldh_1_N, Ldh_1_C]}
queries: {source: table, table: "{resources}/demo/queries.tsv"}
training: {families: [PF00034, PF00089]}
method_options:
  3dzd-net: {epochs: 10}
  proteinnet: {epochs: 5}
  dgcnn: {epochs: 5}
  pwksm: {vertices: 1500}
