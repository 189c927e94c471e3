# Honors the repository's holds in GitLab CI. It expects agency-hold among the project's devDependencies.
default:
  image: node:22
  before_script:
    - npm ci
    - export PATH="$PWD/node_modules/.bin:$PATH"
    # In a merge request the target branch's holds bind too, so the request cannot drop one.
    - |
      if [ -n "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" ]; then
        git fetch --no-tags "$CI_MERGE_REQUEST_PROJECT_URL" "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
        AGENCY_HOLD_BASE=$(git rev-parse FETCH_HEAD)
        export AGENCY_HOLD_BASE
      fi

holds:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - agency-hold check --file scripts/deploy.sh
    - agency-hold check --diff "$AGENCY_HOLD_BASE"

deploy:
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - agency-hold-shell scripts/deploy.sh
