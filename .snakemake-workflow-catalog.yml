usage:
  mandatory-flags:
    desc: >-
      The rules call the surfdom package, so install it beside Snakemake first: run `./surfdom doctor` in a
      checkout and activate `.env/`, or run `pip install .` there.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
