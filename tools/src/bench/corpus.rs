//! Generates realistic docs of about 1.5 KB. Doc `i` has the same bytes however many are made.
//!
//! Triggers: 60% `match`, 12% with `scope`, 10% with `exclude`, 10% `rules`, 8% `tool`.
//! Modes: 40% `once`, 25% `smart`, 15% `dumb`, 20% unset.

use sha2::{Digest, Sha256};

/// An edit of this file selects docs 0 to 2, the probes, and no other.
pub const PROBE_FILE: &str = "services/billing/src/ledger/posting.ts";
/// Text that only the body of each probe has.
pub const PROBE_MARKS: [&str; 3] = ["DOC-00000", "DOC-00001", "DOC-00002"];
const PROBES: [&str; 3] = [
    "match: ledger/posting.ts\nmode: once",
    "match: services/billing/\nexclude: [fixtures]\nmode: smart",
    "rules: [{\"pattern\":\"src/ledger/\",\"scope\":[\"billing\"]}]\nmode: dumb",
];

/// One sentence a line, with `{t}` for a team, `{p}` for a part and `{n}` for a number.
const RULES: &str = include_str!("rules.txt");
const AREAS: &str = "services,packages,apps,libs,infra,tools";
const TEAMS: &str = "auth,catalog,checkout,email,export,fraud,gateway,identity,inventory,media,\
    notify,orders,pricing,reports,shipping,tax";
const PARTS: &str = "api,cache,client,config,db,events,jobs,models,queue,routes,schema,store,\
    sync,ui,views,worker";
const EXTENSIONS: &str = "ts,ts,tsx,rs,py,go,sql,tf,yaml";
const COMMANDS: &str = "make deploy-,pnpm run migrate:,cargo xtask ,\
    kubectl rollout restart deploy/,./scripts/backfill-";
const WORDS: &str = "staging,production,legacy,vendor,fixtures,snapshot,canary,internal";

/// The relative path and the text of doc `i`.
pub fn doc(i: usize) -> (String, String) {
    let mut rng = Rng { seed: i, draws: 0 };
    let (area, team, part) = (rng.word(AREAS), rng.word(TEAMS), rng.word(PARTS));
    let frontmatter = match PROBES.get(i) {
        Some(&probe) => probe.to_owned(),
        None => trigger(&mut rng, i, area, team, part) + &mode(&mut rng),
    };
    let mut text = format!("---\n{frontmatter}\n---\n# {team} {part} (DOC-{i:05})\n\n");
    let size = 1250 + rng.below(400);
    let rules: Vec<_> = RULES.lines().collect();
    while text.len() < size {
        let rule = rng
            .pick(&rules)
            .replace("{t}", team)
            .replace("{p}", rng.word(PARTS))
            .replace("{n}", &(100 + rng.below(900)).to_string());
        text += &format!("- {rule}\n");
    }
    let initial = &part[..1];
    (format!("{area}/{team}/{initial}/{part}-{i:05}.md"), text)
}

fn trigger(rng: &mut Rng, i: usize, area: &str, team: &str, part: &str) -> String {
    let folder = format!("{area}/{team}/{part}{i:05}/");
    let file = format!("{part}{i:05}.{}", rng.word(EXTENSIONS));
    let command = format!("{}{team}-{i:05}", rng.word(COMMANDS));
    match rng.below(100) {
        0..60 => {
            let both = format!("[{file}, {folder}]");
            format!("match: {}", rng.pick(&[&folder, &file, &file, &command, &both]))
        }
        60..72 => {
            let (a, b) = (rng.word(WORDS), rng.word(WORDS));
            let pattern = rng.pick(&[&file, &command]);
            let flat = format!("[{team}, {a}]");
            let grouped = format!(r#"[["{team}"], ["{a}", "{b}"]]"#);
            format!("match: {pattern}\nscope: {}", rng.pick(&[&flat, &grouped]))
        }
        72..82 => format!("match: {folder}\nexclude: [node_modules, {}]", rng.word(WORDS)),
        82..92 => {
            let first = format!(r#"{{"pattern": "{file}", "scope": ["{team}"]}}"#);
            let second = format!(r#"{{"pattern": "{folder}", "exclude": ["fixtures"]}}"#);
            format!("rules: [{first}, {second}]")
        }
        _ => {
            let mcp = format!("mcp__{team}__update");
            let tool = rng.pick(&["WebFetch", "Bash", "Write", &mcp]);
            format!("tool: [{tool}]\nscope: [{team}-{i:05}]")
        }
    }
}

fn mode(rng: &mut Rng) -> String {
    match rng.below(100) {
        0..40 => "\nmode: once".into(),
        40..65 => format!("\nmode: smart\nthreshold: {}", 2 + rng.below(8)),
        65..80 => "\nmode: dumb".into(),
        _ => String::new(),
    }
}

/// SHA-256 in counter mode, which no change of platform or library alters.
struct Rng {
    seed: usize,
    draws: usize,
}

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.draws += 1;
        let digest = Sha256::digest(format!("{}:{}", self.seed, self.draws));
        let number = u64::from_be_bytes(std::array::from_fn(|index| digest[index]));
        (number % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn word(&mut self, list: &'static str) -> &'static str {
        self.pick(&list.split(',').collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Figures can be compared only while they come from the same docs.
    #[test]
    fn the_first_thousand_docs_never_change() {
        let all: String = (0..1_000).map(doc).map(|(path, text)| path + &text).collect();
        let digest: String = Sha256::digest(all).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(digest, "dfce77c2710b04947c2ff3cb0f92fe69096f127c9b4356226034d73b1a5e663e");
    }
}
