# Add to .gitlab-ci.yml, and name your copy of archproof in ARCHPROOF_SOURCE.
architecture:
  image: python:3.12
  variables:
    ARCHPROOF_SOURCE: git+https://git.example.com/your-org/archproof.git@main
    GIT_DEPTH: "0" # the merge base must be in the clone
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - pip install --quiet "$ARCHPROOF_SOURCE"
  script:
    - |
      if [ -n "$CI_MERGE_REQUEST_DIFF_BASE_SHA" ]; then
        archproof check --diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --locked
      else
        archproof check
      fi
