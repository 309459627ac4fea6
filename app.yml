# The GitHub App's manifest. Camus asks for no `workflows` permission: it cannot edit the CI that judges it.
name: Camus
description: Claude implements, Codex reviews, and your own checks have the last word.
public: false

default_permissions:
  metadata: read
  contents: write # push to camus/* branches, resolve review threads
  issues: write
  pull_requests: write
  checks: write
  actions: read # failed CI logs, for /camus fix
  merge_queues: read

default_events:
  - issues
  - issue_comment
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - check_run
  - check_suite
  - merge_group
  - repository
