//! Which parameters of a tool hold paths, and what the tool does to them by its name or by the config.

use ctxroute_spec::selection::call::Data;
use ctxroute_spec::selection::config::Server;
use ctxroute_spec::selection::doc::Doc;
use ctxroute_spec::selection::{RuleSet, Word};

use super::build::{alone, doc, leak, path_probes, pattern_filter, tier, tuples, words};
use super::events::{DescribedEvent, call};
use super::run::{compare, compare_under_configs};

const FILES: &[Word] = &["project/here.x", "project/there"];

fn on(tool: Word, parameters: &[(Word, Data)]) -> DescribedEvent {
    DescribedEvent { files: FILES, ..call(leak(format!("mcp__{tool}")), parameters) }
}

#[test]
fn probes_by_tools_and_parameters() {
    let tools = "fs__read_file fs__write_file fs__editFile fs__delete-file fs__move_file fs__copy fs__create_directory \
                 fs__get_update fs__batch_update_list fs__rewrite";
    let keys = "path paths path_in filePath relative_path output_file filename include exclude_path ignoreFiles name \
                source destination to old_path new_path";
    let mut parameters = Vec::new();
    for key in words(keys) {
        parameters.extend(["here.x", "new"].map(|text| vec![(key, Data::Text(text))]));
        if key != "path" {
            parameters.extend(["*.x", "here.x\nnew"].map(|text| vec![(key, Data::Text(text))]));
            parameters.push(vec![("body", Data::Map(vec![(key, Data::Text("here.x"))]))]);
        }
        parameters.push(vec![(key, Data::List(vec![Data::Text("here.x"), Data::Text("there")]))]);
        parameters.push(vec![(key, Data::Text("here.x")), ("dest", Data::Text("new"))]);
        parameters.push(vec![
            (key, Data::Text("here.x")),
            ("newText", Data::Text("xx")),
            ("file", Data::Text("there")),
        ]);
    }
    parameters.extend([true, false].map(|is| vec![("path", Data::Text("here.x")), ("dryRun", Data::Flag(is))]));
    let mut events = Vec::new();
    for tool in &words(tools)[..tier(5, 10)] {
        // The engine reads the source of a copy even if it does not exist, which the manual does not say.
        let lacks_source = |given: &[_]| matches!(given, [("source" | "old_path", Data::Text("new"))]);
        let kept = parameters.iter().filter(|given| *tool != "fs__copy" || !lacks_source(given));
        events.extend(kept.map(|given| on(tool, given)));
    }
    let mut probes = path_probes("/here.x /there /new");
    probes.push(alone(Doc { content: Some(pattern_filter("xx", "")), ..doc("paths=/here.x") }));
    compare("selection: facts x tools and their parameters", 20_000, &probes, &events);
}

#[test]
fn configs_by_servers() {
    let server =
        |writes, deletes, keys| Server { writes: words(writes), deletes: words(deletes), path_params: words(keys) };
    let servers = [
        server("", "", ""),
        server("reformat", "", ""),
        server("apply_*", "", "location"),
        server("", "trash", ""),
        server("", "", "spot"),
    ];
    let config = |[user, project]: [usize; 2]| {
        let mut set = RuleSet::default();
        set.user.hints.servers.insert("ide", servers[user].clone());
        set.project.hints.servers.insert("ide", servers[project].clone());
        set
    };
    let configs: Vec<_> = tuples([servers.len(); 2], tier(1, 2)).into_iter().map(config).collect();
    let mut events = Vec::new();
    for tool in words("ide__reformat ide__apply_fix ide__trash ide__save other__reformat") {
        for key in words("path location spot") {
            events.extend(["here.x", "new"].map(|text| on(tool, &[(key, Data::Text(text))])));
        }
    }
    compare_under_configs("selection: servers x tools", 7_500, &configs, &path_probes("/here.x /new"), &events);
}
