//! Properties of the parser that must hold for every generated header.

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::{DocKind, Document, doc, lower, read, seeded};
use crate::lang::vendor::{self, Vendor};

const SCRAPS: &[&str] = &[
    "match", "paths", "rules", "scope", "content", ":", ": ", "\n", "\n  ", "\t", "- ", "[", "]", "{", "}", ",", "\"",
    "'", "\\", "|", ">", " #", "&a ", "!", "*", "**/", "?", "re:", "glob:", "cmd:", "(", "é", "😀", "\u{a0}", "a", " ",
    "---",
];

/// A generated value, in the styles that both our grammar and `serde_yaml` read. The flag of a list or a map chooses
/// block style over flow style.
#[derive(Clone, Debug)]
enum Yaml {
    Scalar(String),
    List(Vec<Yaml>, bool),
    Map(Vec<Yaml>, bool),
}

impl Yaml {
    fn flow(&self) -> String {
        match self {
            Self::Scalar(text) => text.clone(),
            Self::List(items, _) => format!("[{}]", items.iter().map(Self::flow).collect::<Vec<_>>().join(", ")),
            Self::Map(values, _) => format!(
                "{{{}}}",
                values.iter().enumerate().map(|(n, it)| format!("k{n}: {}", it.flow())).collect::<Vec<_>>().join(", ")
            ),
        }
    }

    fn block(&self, margin: &str) -> String {
        let inner = format!("{margin}  ");
        match self {
            Self::List(items, true) => items.iter().map(|item| format!("\n{margin}-{}", item.block(&inner))).collect(),
            Self::Map(values, true) => {
                values.iter().enumerate().map(|(n, it)| format!("\n{margin}k{n}:{}", it.block(&inner))).collect()
            }
            Self::Scalar(text) if text.starts_with("xa") => format!(" |-\n{margin}{text}\n{margin} # kept"),
            other => format!(" {} # a comment", other.flow()),
        }
    }
}

fn yaml() -> impl Strategy<Value = Yaml> {
    let scalar = prop_oneof![
        "x[ab/.*é#-]{0,3}( [ab]:?[ab])?",
        r#"[ab ,:#\[\]{}'"\\é]{0,6}"#.prop_map(|text| format!("'{}'", text.replace('\'', "''"))),
        r#"[ab ,:#\[\]{}'"\\é]{0,6}"#.prop_map(|text| json!(text).to_string()),
    ];
    scalar.prop_map(Yaml::Scalar).prop_recursive(4, 24, 3, |inner| {
        (prop::collection::vec(inner, 1..4), any::<bool>(), any::<bool>()).prop_map(|(values, is_list, block)| {
            if is_list { Yaml::List(values, block) } else { Yaml::Map(values, block) }
        })
    })
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn the_parser_never_panics_and_points_within_the_text(scraps in prop::collection::vec(prop::sample::select(SCRAPS), 0..24), key in 0..5usize) {
        let text = doc(&format!("{}: {}", SCRAPS[key], scraps.concat()));
        let document = Document::split(&text);
        for found in lower(&document, DocKind::Routed).diagnostics.iter().chain(&vendor::lower(&document, Vendor::Claude).diagnostics) {
            prop_assert!(text.get(found.span.start..found.span.end).is_some(), "{found:?}");
        }
    }

    #[test]
    fn the_grammar_reads_yaml_as_serde_yaml_does(values in prop::collection::vec(yaml(), 1..4)) {
        let header = Yaml::Map(values, true).block("");
        prop_assert_eq!(read(&header), (serde_yaml::from_str::<Json>(&header).unwrap(), String::new()), "{}", header);
    }
}
