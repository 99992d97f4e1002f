# Save as .github/workflows/architecture.yml, and name your copy of archproof under `uses`.
name: Architecture

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write # for upload-sarif

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the merge base must be in the clone
          persist-credentials: false
      - uses: your-org/archproof@main
        with:
          locked: true
          upload-sarif: true
