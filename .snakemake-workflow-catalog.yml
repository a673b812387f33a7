usage:
  mandatory-flags:
    desc: >-
      Install the package first (`pip install .`). Jobs run in the environment that Snakemake runs
      in, so no software deployment method is needed.
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
