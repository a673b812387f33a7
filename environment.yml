# Run from the top of the checkout. Versions are pinned in requirements.txt.
name: lowrank-audit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.txt
      - -e .
