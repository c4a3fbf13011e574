#!/bin/sh
# Fails while there are uncommitted changes and the changelog is not among them. Its output is plain text.
#
#   wrapUp:
#     enabled: true
#     judges:
#       changelog: { command: [sh, .ctxroute/judges/changelog.sh], paths: src/** }
changelog=${1:-CHANGELOG.md}
cd "$(git rev-parse --show-toplevel)" || exit 0
if [ -n "$(git status --porcelain)" ] && [ -z "$(git status --porcelain -- "$changelog")" ]; then
  echo "The code has changed and $changelog has not. Add what a user would notice."
  exit 1
fi
