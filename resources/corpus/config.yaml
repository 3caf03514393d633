# The corpus behind the scores in the README, from the PDB's own files.
catalog: {source: table, table: "{resources}/corpus/chains.tsv"}
queries: {source: table, table: "{resources}/corpus/queries.tsv"}
families:
  - {name: SH2, pfam: [PF00017]}
  - {name: SH3-like, pfam: [PF00018, PF07653]}
  - {name: PDZ-like, pfam: [PF00595, PF17820]}
  - {name: Bromodomain, pfam: [PF00439]}
  - {name: zf-C2H2, pfam: [PF00096]}
  - {name: PHD, pfam: [PF00628]} # has no query: a distractor
  - {name: STAT, pfam: [PF02864]} # likewise
composites: []
