# The paper's ten families as the PDB had them in February 2021, without Pfam's tables.
catalog: {source: table, table: "{resources}/shrec2021/frozen.tsv"}
queries: {source: paper}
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
training: {table: "{resources}/scope/training.tsv"}
