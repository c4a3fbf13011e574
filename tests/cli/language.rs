//! Runs the examples of `LANGUAGE.md`.

use serde_json::{Value, json};

use crate::world::*;

fn payload(action: &str) -> Value {
    let (verb, rest) = action.split_once(' ').unwrap_or((action, ""));
    let (file, content) = rest.split_once(' ').unwrap_or((rest, ""));
    match verb {
        "$" | "!" => bash(rest),
        "." => event("Stop"),
        ">" => with(event("UserPromptSubmit"), json!({"prompt": rest})),
        tool => call(tool, json!({"file_path": format!("$PROJECT/{file}"), "content": content})),
    }
}

#[test]
fn each_example_does_what_it_says() {
    let examples: Vec<_> = include_str!("../../LANGUAGE.md").split("```markdown\n").skip(1).collect();
    assert!(examples.len() >= 6);
    for example in examples {
        let (doc, rest) = example.split_once("```\n```session\n").unwrap();
        let world = World::new();
        world.write(".ctxroute/docs/example.md", doc);
        for line in rest.lines().take_while(|line| *line != "```") {
            let (expected, action) = line.split_once(' ').unwrap();
            if expected == "given" {
                world.write(action.trim(), "");
                continue;
            }
            let call = payload(action.trim());
            let reply = world.hook(&call);
            if call["tool_name"].is_string() && reply.decision != "deny" {
                world.hook(&if action.trim().starts_with('!') { failed(&call) } else { ended(&call) });
            }
            let happened = match reply.decision.as_str() {
                "deny" => "refuses",
                "ask" => "asks",
                _ if !reply.hold.is_empty() => "holds",
                _ if reply.context.is_empty() => "silent",
                _ => "fires",
            };
            assert_eq!(happened, expected, "{line}");
        }
    }
}
