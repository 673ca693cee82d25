.kb:
  image: python:3.13
  variables:
    GIT_DEPTH: "0" # history tells which cited files have moved
    KB_ROOT: @ROOT@
    KB_CACHE_DIR: $CI_PROJECT_DIR/.kb-cache
  cache:
    key: kb
    paths: [.kb-cache]
  before_script:
    - @INSTALL@

kb-lint:
  extends: .kb
  stage: test
  script:
    - kb lint --format gitlab > kb-code-quality.json || true
    - kb lint
  artifacts:
    when: always
    reports:
      codequality: kb-code-quality.json

pages:
  extends: .kb
  stage: deploy
  script:
    - kb build --out public
  artifacts:
    paths: [public]
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
