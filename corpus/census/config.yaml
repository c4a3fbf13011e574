# The examples state what each check says, so none of these runs. The scripts stand for a project's own.
checks:
  all-pushed:
    command: [scripts/all-pushed.sh]
  bot-pr-reviewed:
    command: [scripts/bot-pr-reviewed.sh]
  branch-is-pushed:
    command: [scripts/branch-is-pushed.sh]
  cargo-gate:
    command: [sh, -c, "cargo fmt --check && cargo clippy -- -D warnings && cargo test"]
  checkpoint-has-pr:
    command: [scripts/checkpoint-has-pr.sh]
  conventions:
    command: [scripts/conventions.sh, "{files}"]
  delivered:
    command: [scripts/delivered.sh]
  feedback-audited:
    command: [scripts/feedback-audited.sh]
  file-is-small:
    command: [scripts/file-is-small.sh]
  format:
    command: [scripts/format.sh, "{files}"]
  go-fast:
    command: [make, lint, test-small]
  gofmt:
    command: [gofmt, -w, "{files}"]
  lint-and-test:
    command: [sh, -c, "npm run lint && npm test"]
  lint-and-types:
    command: [sh, -c, "yarn lint && yarn tsc --noEmit"]
  lint-file:
    command: [scripts/typecheck-and-lint.sh, "{files}"]
  merge-authority:
    command: [scripts/merge-authority.sh]
  new-files:
    command: [scripts/new-files.sh]
  no-stale-worktrees:
    command: [scripts/no-stale-worktrees.sh]
  no-zeroed-files:
    command: [scripts/no-zeroed-files.sh]
  not-yet-delivered:
    command: [scripts/not-yet-delivered.sh]
  orientation:
    command: [sh, -c, "git status --short --branch; exit 1"]
  orientation-with-prs:
    command: [sh, -c, "git status --short --branch; gh pr list; exit 1"]
  pr-armed:
    command: [scripts/pr-armed.sh]
  pr-green:
    command: [scripts/pr-green.sh]
  pre-commit:
    command: [pre-commit, run]
  qa:
    command: [pnpm, run, qa]
  reflow:
    command: [scripts/reflow.sh]
  reviewed:
    command: [scripts/reviewed.sh]
  settings-in-sync:
    command: [scripts/settings-in-sync.sh]
  ticket-done:
    command: [scripts/ticket-done.sh]
  ticket-has-checklist:
    command: [scripts/ticket-has-checklist.sh]
  tree-is-clean:
    command: [git, diff, --stat, --exit-code, HEAD]
