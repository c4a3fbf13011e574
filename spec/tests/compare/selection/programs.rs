//! What some programs of each kind run and touch, and the wrappers that a config adds.

use ctxroute_spec::selection::doc::Doc;
use ctxroute_spec::selection::shell::Step;
use ctxroute_spec::selection::{RuleSet, Word};

use super::build::{alone, doc, leak, lists, path_probes, tier, tuples, words};
use super::events::{DescribedEvent, bash, run, script};
use super::run::{compare, compare_under_configs};

const FILES: &[Word] = &["project/a", "project/b", "project/s/a", "project/t/s/a", "project/t/s/b"];

fn probes(paths: Word, commands: Word) -> Vec<RuleSet> {
    let by_command = |words| alone(Doc { name: "program", ..doc(leak(format!("match=cmd:{words}"))) });
    path_probes(paths).into_iter().chain(commands.split_terminator(',').map(by_command)).collect()
}

fn event(steps: &[Step]) -> DescribedEvent {
    DescribedEvent { files: FILES, ..bash(steps) }
}

#[test]
fn probes_by_wrappers() {
    // `time -o` is left out: the engine does not write its value, as the manual has it do.
    let wrappers = "sudo -u b,nice -n 5,command,time,timeout -s 9 5,poetry run,uv run,npx -y,\
                    mise exec node --,docker exec -u b box,kubectl exec pod --";
    let commands = "rm a,cat a,tool@2 a,./go.sh a,bash go.sh a,source go.sh,python3 go.sh a,python -m tool a,\
                    python -c tool a,perl go.sh a,perl -pi -e tool a";
    let mut events = Vec::new();
    for outer in lists(&wrappers.split(',').collect::<Vec<_>>(), tier(1, 2)) {
        for command in commands.split(',') {
            let line = run(leak([&outer[..], &[command]].concat().join(" ")));
            events.push(event(std::slice::from_ref(&line)));
            if outer.len() < 2 {
                events
                    .extend(["bash -c", "eval", "ssh host"].map(|runner| event(&[script(runner, vec![line.clone()])])));
            }
        }
    }
    events.iter_mut().for_each(|event| event.files = &["project/a", "project/b", "project/go.sh"]);
    let probes = probes("/a /b /new /go.sh", "rm a,cat,tool a,go.sh,go.sh a,a,b,sudo,docker exec box,node,5");
    compare("selection: facts x wrappers and interpreters", 57_000, &probes, &events);
}

#[test]
fn probes_by_writers() {
    let on_files = "rm,rm -f,unlink,touch,shred,chmod b,sed b,sed -i b,perl -pi -e b,gzip -k,sort -o,sort -o b,\
                    curl -o,grep b,ls,test -f,git status,git rm,git rm -n,git rm --cached,git checkout";
    let mut commands = Vec::new();
    for program in on_files.split(',') {
        commands.extend(words("a new s/* none/a").iter().map(|file| format!("{program} {file}")));
    }
    for program in ["cp", "cp -n", "mv", "ln -s", "rsync", "rsync -n", "git mv", "git mv -n"] {
        for source in ["a", "s/a", "a b"] {
            let targets = if source == "a b" { "t/s" } else { "b new t t/s" };
            commands.extend(words(targets).iter().map(|target| format!("{program} {source} {target}")));
        }
    }
    commands.extend(["cp -r s t", "gzip a", "gzip s/*", "command -v rm"].map(String::from));
    let mut events = Vec::new();
    for command in commands.into_iter().map(leak).map(run) {
        events.extend([event(std::slice::from_ref(&command)), event(&[run("touch new"), command])]);
    }
    compare("selection: facts x writers", 12_000, &probes("/a /b /new s/a t/a t/s/a t/s/b none/a", ""), &events);
}

#[test]
fn configs_by_own_wrappers() {
    let entries = ["", "./scripts/dev", "dev *", "dev in*", "with", "cp", "timeout"];
    let config = |[user, project]: [usize; 2]| {
        let mut set = RuleSet::default();
        set.user.hints.wrappers.extend(entries[user].split_terminator(','));
        set.project.hints.wrappers.extend(entries[project].split_terminator(','));
        set
    };
    // Two entries for one program are left out, since the manual does not say which of them counts.
    let is_clear = |pair: &[usize; 2]| !pair.iter().all(|&index| entries[index].contains("dev"));
    let configs: Vec<_> = tuples([entries.len(); 2], tier(1, 2)).into_iter().filter(is_clear).map(config).collect();
    let starts = "dev,bin/dev,dev -q,dev --,dev inside,dev inside -q --,dev outside,with dev,sudo with,cp,timeout 5";
    let events: Vec<_> = starts.split(',').map(|start| event(&[run(leak(format!("{start} rm a")))])).collect();
    // No probe asks for a read: the engine reads the arguments of these wrappers, and the manual has them as no paths.
    let mut probes = probes("", "rm a,dev,inside,a,5");
    probes.push(alone(doc("paths=/a;access=delete")));
    compare_under_configs("selection: own wrappers x lines", 2_600, &configs, &probes, &events);
}
