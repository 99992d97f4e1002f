# Add to .pre-commit-config.yaml, and name your copy of archproof under `repo`.
repos:
  - repo: https://git.example.com/your-org/archproof.git
    rev: COMMIT_OR_TAG
    hooks:
      - id: archproof
