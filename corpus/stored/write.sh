#!/usr/bin/env bash
# Has a released binary write one of each stored file, and copies them to a folder for the tests.
# Usage: unshare --mount --map-root-user corpus/stored/write.sh BINARY FOLDER
# The files hold absolute paths, so the script works in a private /srv.
set -euo pipefail
out=$(realpath -m "$2")
mount -t tmpfs none /srv
mkdir -p /srv/home/bin /srv/shop/.ctxroute/docs "$out"
cp "$1" /srv/home/bin/ctxroute
run() { env -i HOME=/srv/home PATH=/srv/home/bin:/usr/bin:/bin CLAUDE_PID=2000000001 "$@"; }
cd /srv/shop
run git init -q

cat > .ctxroute/config.yaml <<'CONFIG'
stateDir: /srv/home/.local/state/ctxroute
logging: {level: debug}
autoRestart: {}
misspelled: true
zones:
  window: 100000
  levels: [{name: yellow, percent: 60}, {name: red, percent: 80, gate: {grace: 5}}]
wrapUp: {enabled: true, judges: {notes: {command: [test, -e, NOTES.md]}}}
CONFIG
printf -- '---\nmatch: a.rs\nmode: once\n---\n@@once@@\n' > .ctxroute/docs/once.md
printf -- '---\nmatch: b.rs\nenforce: true\n---\n@@guard@@\n' > .ctxroute/docs/guard.md
printf -- '---\nmatch: long.rs\n---\n%s\n@@end@@\n' "$(seq 2400)" > .ctxroute/docs/long.md
printf -- '---\nmatch: outside.rs\n---\n@@outside@@\n' > /srv/home/outside.md
ln -s /srv/home/outside.md .ctxroute/docs/outside.md
mkdir .claude
echo '{"model": "opus"}' > .claude/settings.local.json
run ctxroute trust > /dev/null
run ctxroute init --harness claude-code --exclude-harness codex --no-statusline > /dev/null

# Arguments: the session, the tokens in its context, the event's name, and more fields of the payload.
send() {
  echo "{\"type\": \"assistant\", \"message\": {\"usage\": {\"input_tokens\": $2}}}" > "/srv/$1.jsonl"
  run ctxroute hook --harness claude-code > /dev/null <<PAYLOAD
{"session_id": "$1", "hook_event_name": "$3", "cwd": "/srv/shop", "transcript_path": "/srv/$1.jsonl",
 "model": "opus", "context_window": {"context_window_size": 200000}, $4}
PAYLOAD
}
call() { echo "\"tool_use_id\": \"$2\", \"tool_name\": \"$1\", \"tool_input\": {\"file_path\": \"/srv/shop/$2\"}"; }

# One session is at work in the red zone, with a subagent, a held stop, a refusal and a part of a doc still to send.
send working 1000 SessionStart '"source": "startup"'
send working 2000 UserPromptSubmit '"prompt_id": "1", "prompt": "Add a fee."'
send working 3000 PreToolUse "$(call Read a.rs)"
send working 3000 PostToolUse "$(call Read a.rs), \"tool_response\": \"ok\""
send working 3000 PreToolUse "$(call Read a.rs), \"agent_id\": \"helper\""
send working 85000 PreToolUse "$(call Write c.rs)"
send working 85000 Stop '"last_assistant_message": "Done."'
send working 85000 PreToolUse "$(call Read b.rs)"
send working 85000 PreToolUse "$(call Read long.rs)"

# The other has left a brief, asked for another, and is being compacted.
send compacted 90000 UserPromptSubmit '"prompt_id": "1", "prompt": "/wash"'
send compacted 90000 Stop '"prompt_id": "1", "last_assistant_message": "# Brief\n@@brief@@"'
send compacted 90000 UserPromptSubmit '"prompt_id": "2", "prompt": "/wash light"'
send compacted 120000 PreCompact '"trigger": "auto"'

cd /srv/home/.local/state/ctxroute
cp --parents sessions/*.json briefs/*.json trust.json installs.json windows.json journal.jsonl "$out"
cp -R /srv/shop/.ctxroute/docs "$out/docs"
rm "$out/docs/outside.md" "$out/docs/long.md"
run ctxroute schema > "$out/schema.json"
