//! The tests, and the harnesses that each runs in.

mod authors;
mod cadence;
mod delivery;
mod handoff;
mod large;
mod permission;
mod rules;
mod statusline;
mod wiring;
mod wrap_up;
mod zones;

use anyhow::Result;

use super::Rig;
use super::claude::ClaudeCode;
use super::codex::Codex;
use super::harness::{ALL, Harness};

const CLAUDE_CODE: &[&dyn Harness] = &[&ClaudeCode];
const CODEX: &[&dyn Harness] = &[&Codex];

/// The body of a doc, for the tests that need only one.
const ADVICE: &str = "Amounts are integer minor units.";

pub type Body = fn(&Rig) -> Result<()>;

pub struct Test {
    pub name: &'static str,
    pub harnesses: &'static [&'static dyn Harness],
    pub body: Body,
}

macro_rules! tests {
    ($($harnesses:ident: $body:path,)*) => {
        vec![$(Test { name: stringify!($body), harnesses: $harnesses, body: $body }),*]
    };
}

pub fn all() -> Vec<Test> {
    tests![
        ALL: delivery::doc_follows_its_shell_command,
        ALL: delivery::doc_follows_its_edit,
        ALL: delivery::enforce_stops_an_edit_and_says_why,
        ALL: delivery::enforce_stops_a_shell_command_and_says_why,
        ALL: cadence::once_comes_once,
        ALL: cadence::once_comes_again_after_a_manual_compaction,
        ALL: cadence::once_comes_again_after_an_automatic_compaction,
        ALL: cadence::once_comes_separately_to_a_subagent,
        ALL: large::from_a_tool_call,
        ALL: large::at_session_start,
        ALL: large::after_a_manual_compaction,
        ALL: large::after_an_automatic_compaction,
        ALL: large::at_subagent_start,
        ALL: large::from_a_tool_call_in_a_subagent,
        ALL: permission::doc_does_not_skip_the_prompt,
        CLAUDE_CODE: permission::doc_does_not_skip_the_prompt_in_the_terminal,
        ALL: rules::migrations_are_append_only,
        ALL: rules::a_cursor_rule_reaches_the_model,
        ALL: rules::a_question_holds_the_call,
        ALL: authors::a_typo_in_a_saved_doc_is_in_the_next_request,
        ALL: authors::replay_finds_what_the_session_got,
        ALL: authors::the_skill_is_offered_to_the_model,
        CLAUDE_CODE: zones::by_default,
        CLAUDE_CODE: zones::with_a_small_window,
        CLAUDE_CODE: zones::with_a_window_from_a_variable,
        CLAUDE_CODE: zones::with_a_window_from_the_settings,
        CLAUDE_CODE: zones::in_long_strides_from_eight_starts,
        CODEX: zones::in_codex,
        ALL: zones::the_gate_refuses_a_write_past_its_grace_and_lets_the_handoff_pass,
        ALL: wrap_up::a_failing_judge_holds_the_stop_until_the_work_is_done,
        ALL: wrap_up::a_judge_that_always_fails_lets_go,
        CLAUDE_CODE: handoff::a_brief_crosses_one_clear,
        CLAUDE_CODE: handoff::a_long_brief_arrives_whole,
        CLAUDE_CODE: handoff::a_long_brief_crosses_one_clear_in_the_terminal,
        CODEX: handoff::a_brief_waits_for_the_next_codex,
        CODEX: handoff::a_brief_crosses_new_in_the_terminal,
        CLAUDE_CODE: handoff::an_agent_in_the_red_restarts_itself,
        CLAUDE_CODE: handoff::restarts_stop_at_the_limit,
        CLAUDE_CODE: handoff::the_mod_draws_the_zone_and_offers_the_operators_line,
        ALL: handoff::the_sheet_and_the_snapshot_follow_an_automatic_compaction,
        CLAUDE_CODE: statusline::at_120_columns,
        CLAUDE_CODE: statusline::follows_a_raised_window,
        CLAUDE_CODE: statusline::at_80_columns,
        CLAUDE_CODE: statusline::at_40_columns,
        CLAUDE_CODE: statusline::beside_one_that_works,
        CLAUDE_CODE: statusline::beside_one_that_fails,
        CLAUDE_CODE: statusline::beside_one_that_hangs,
        ALL: wiring::teammate_with_the_binary_gets_docs,
        ALL: wiring::teammate_without_the_binary_is_undisturbed,
        ALL: wiring::teammate_without_the_binary_sees_no_error_in_the_terminal,
        CODEX: wiring::tracked_hooks_file_is_wired_from_home_for_this_repository_only,
    ]
}
