name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - name: Test, then regenerate every figure and compare
        run: bash .ci/run
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: results
          path: |
            scratch/figures
            scratch/results
