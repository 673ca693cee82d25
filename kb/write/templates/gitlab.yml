.kb:
  image: python:3.13
  stage: @STAGE@
  needs: []
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0" # recall and lint read the history
    KB_ROOT: @ROOT@
    KB_CACHE_DIR: $CI_PROJECT_DIR/.kb-cache
  cache:
    key: kb
    paths: [.kb-cache]
  # Without rules, a job is left out of a merge request's pipeline. The second rule keeps the
  # jobs from running twice for one push.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
      when: never
    - when: on_success
  before_script:
    # For a private copy of kb, set the masked CI/CD variable KB_INSTALL_TOKEN.
    - |
      @INSTALL@

kb-lint:
  extends: .kb
  script:
    - kb lint --format gitlab > kb-code-quality.json || true
    - kb lint
  artifacts:
    when: always
    reports:
      codequality: kb-code-quality.json

kb-check:
  extends: .kb
  script:
    - |
      KB_BASE=${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}
      if [ -n "$CI_COMMIT_BRANCH" ] && [ "$CI_COMMIT_BRANCH" != "$CI_DEFAULT_BRANCH" ]; then
        git fetch --quiet origin "$CI_DEFAULT_BRANCH"
        KB_BASE=FETCH_HEAD
      fi
      @KNOWN_BASE@
    - kb recall --base "${KB_BASE:-HEAD}" || true
    - |
      # The report is written last, or it would be checked as a new file.
      kb check ${KB_BASE:+--base "$KB_BASE"} || true
      kb check ${KB_BASE:+--base "$KB_BASE"} --format gitlab > kb-code-quality.json
  artifacts:
    when: always
    reports:
      codequality: kb-code-quality.json

# Pages can be public, even from a private project. So nothing is published until you set the
# CI/CD variable KB_PUBLISH to true. This job needs GitLab 17.9 or later.
kb-pages:
  extends: .kb
  needs:
    - job: kb-lint
      artifacts: false
  script:
    - kb build --out .kb-site
  pages:
    publish: .kb-site
  artifacts:
    paths: [.kb-site]
  rules:
    - if: $KB_PUBLISH == "true" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
