# Everything that a build needs. The launcher installs it into .env/, and `--sdm conda` for each rule.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - apbs=3.4.1
  - libgl # PyMeshLab links to OpenGL, though it draws nothing here
  - libopengl
  - numpy=2.4
  - scipy=1.17
  - pytorch-cpu=2.13
  - pip
  - pip:
      - --prefer-binary
      - biopython==1.89
      - jinja2==3.1.6
      - joblib==1.6.0
      - jsonschema==4.26.0
      - matplotlib==3.11.2
      - numba==0.68.1
      - pandas==3.1.2
      - pdb2pqr==3.8.0
      - propka==3.5.1
      - pyyaml==6.0.5
      - requests==2.34.2
      - rich==15.0.0
      - robust-laplacian==1.1.0
      - safetensors==0.8.0
      - scikit-image==0.26.0
      - scikit-learn==1.9.1
      - snakemake[reports]==9.27.2
      - snakemake-executor-plugin-cluster-generic==1.0.9
      - snakemake-executor-plugin-slurm==2.8.0
      - threadpoolctl==3.8.0
      - tmtools==0.3.0
      - trimesh==5.2.6
      - typer==0.31.1
      - urllib3==2.8.1
      # A range, so that pip takes the newest release that the machine's glibc can run.
      - pymeshlab>=2022.2.post3,<=2025.7.post1
