//! Simple commands and touched paths, as rules see them.

use serde_json::json;

use crate::world::*;

/// Checks each line of `table`: a `+` or `-` for whether the doc fires, then a command.
#[track_caller]
fn check(header: &str, table: &str) {
    let world = World::new();
    world
        .doc("d", &format!("{header}\nmode: dumb"))
        .write("db/m/1.sql", "")
        .write("new.sql", "")
        .write("lib/1.sql", "");
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (sign, command) = row.split_at(2);
        assert_eq!(world.fired(&bash(&command.replace('⏎', "\n"))).len(), usize::from(sign == "+ "), "{row}");
    }
}

#[test]
fn commands_are_found_through_every_construct() {
    check(
        "match: cmd:git push --force|-f",
        r#"
        + a; b | git push -f
        + (cd x; git push -f) > log 2>&1
        + echo "done: $(git push -f)"
        + x=`git push -f`
        + diff <(git push -f) b
        + A=1 B=2 git push -f
        + sudo -u dev env -u X A=1 timeout -s KILL 5 nohup time git push -f
        + ls | xargs -I {} -n1 git push -f {}
        + bash -lc 'sh -c "git push -f"'
        + bash -o pipefail -c "git push -f"
        + if true; then for r in a b; do git push $r --force=yes; done; fi
        + f() { git push -f; }
        + g\it "push" '-f'
        + git \⏎ push -f
        + git push > log -f
        + git -c a=b --no-pager push -f
        + cat <<E && git push -f⏎text⏎E
        + cat <<E | git push -f⏎text⏎E
        + cat <<E 2>&1 | tail -3; git push -f⏎text⏎E
        + cat <<-A <<"B" & git push -f⏎	A⏎it's⏎B
        + cat <<E \⏎ > log; git push -f⏎text⏎E
        + cat <<E⏎$((1 + 2)) `git push -f`⏎E
        + ls # <<E⏎git push -f⏎E
        + echo '<<E'⏎git push -f⏎E
        + git push -f; echo 'unclosed
        + git push -f && (
        + if true; then git push -f
        - git push -- -f
        - cat <<E; ls⏎  E⏎git push -f⏎\$(git push -f)⏎E
        - git push --follow-tags
        - git stash push -f
        - echo git push -f
        - ls # git push -f
        - sh script.sh 'git push -f'
        - git commit -m "$(cat <<'E'⏎git push -f⏎E⏎)"
        "#,
    );
    check("match: cmd:sudo", "+ sudo ls\n- ls sudo");
}

#[test]
fn an_array_is_one_simple_command() {
    let world = World::new();
    world.doc("d", "match: cmd:git push\nmode: dumb");
    let fired = |words| world.fired(&call("shell", json!({"command": words}))).len();
    assert_eq!(
        [fired(json!(["git", "push"])), fired(json!(["bash", "-lc", "git push"])), fired(json!(["echo", "git push"]))],
        [1, 1, 0]
    );
}

#[test]
fn each_way_to_change_a_file_is_seen() {
    check(
        "paths: db/m/**\naccess: [modify, delete]",
        r#"
        + echo x >> db/m/1.sql
        + cd db && echo x > m/1.sql
        + cd db; cd m; cd -; : >| m/1.sql
        + { echo x; } &> db/m/1.sql
        + > db/m/1.sql
        + cat > db/m/1.sql <<E⏎x⏎E
        + cat <<E > db/m/1.sql⏎x⏎E
        + echo x | sudo tee -a db/m/1.sql
        + sed -Ei.bak -e s/a/b/ db/m/1.sql
        + sed -i '' s/a/b/ db/m/1.sql
        + sed --in-place s/a/b/ db/*/?.sql
        + truncate -s 0 db/m/1.sql
        + cp new.sql db/m/1.sql
        + cp lib/1.sql db/m
        + cp -t db/m lib/*.sql
        + mv db/m/1.sql db/m/2.sql
        + mv db old
        + git -C db rm m/1.sql
        + git mv db/m/1.sql x
        + rm -rf db/*
        + rm -rf ../project
        + rm -- lib/../db/m/1.sql
        + apply_patch <<'P'⏎*** Begin Patch⏎*** Update File: db/m/1.sql⏎*** End Patch⏎P
        + apply_patch <<'P'⏎*** Begin Patch⏎*** Add File: db/m/1.sql⏎+x⏎*** End Patch⏎P
        - apply_patch <<'P'⏎*** Begin Patch⏎*** Add File: db/m/2.sql⏎+x⏎*** End Patch⏎P
        - (cd db/m); echo x > 1.sql
        - echo x > db/m/2.sql
        - touch -r db/m/1.sql db/m/2.sql
        - mv new.sql db/m/
        - sed -n -e s/i/x/p db/m/1.sql > out
        - wc -l < db/m/1.sql
        - rm -rf lib
        - sudo echo rm db/m/1.sql
        "#,
    );
    check(
        "paths: 1.sql\naccess: read",
        "+ wc < db/m/1.sql\n+ cat lib/*\n+ psql --file=lib/1.sql\n- cat 1.sql\n- sudo printf lib/1.sql",
    );
}

#[test]
fn content_is_what_a_command_writes() {
    check(
        "tool: Bash\ncontent: {scope: TODO, exclude: ticket}",
        r#"
        + echo a TODO > f
        + sudo printf TODO >> f
        + tee f <<E⏎TODO⏎E
        + apply_patch <<'P'⏎*** Begin Patch⏎*** Update File: f⏎-ticket⏎+TODO⏎*** End Patch⏎P
        - apply_patch <<'P'⏎*** Begin Patch⏎*** Update File: f⏎-TODO⏎+done⏎*** End Patch⏎P
        - echo TODO
        - echo TODO 2>/dev/null
        - echo TODO ticket > f
        - grep TODO g > f
        "#,
    );
}

#[test]
fn huge_and_deeply_nested_commands_get_a_reply() {
    let world = World::new();
    world.doc("text", "match: needle\nmode: dumb").doc("parsed", "match: cmd:first\nmode: dumb");
    let tails = [
        "echo x; ".repeat(131_072),
        format!("echo {}", "a".repeat(1 << 20)),
        "cd a; ".repeat(100_000),
        format!("{}x{}", "$(".repeat(20_000), ")".repeat(20_000)),
        "\"$(".repeat(20_000),
        "$(".repeat(20_000),
        "(".repeat(30),
        "sudo ".repeat(100_000),
        "cat <<A ".repeat(2_000),
    ];
    for tail in tails {
        let reply =
            world.hook(&with(bash(&format!("first needle\n{tail}")), json!({"session_id": tail.len().to_string()})));
        let start = &tail[..20];
        assert!(reply.markers().contains(&"text".into()), "{start}: {reply:?}");
        assert!(reply.markers().contains(&"parsed".into()) || reply.notice.contains("limit of"), "{start}: {reply:?}");
    }
}

#[test]
fn the_end_of_a_call_has_the_touches_of_its_start() {
    let write = || call("Write", json!({"file_path": "$PROJECT/db/new.sql", "content": "x"}));
    let cases = [
        (write(), "touch db/new.sql", "create"),
        (bash("echo x > db/new.sql"), "touch db/new.sql", "create"),
        (bash("echo x > db/old.sql"), "true", "modify"),
        (bash("rm -r db"), "rm -r db", "delete"),
        (bash("rm db/o*"), "rm db/o*", "delete"),
        (bash("cat db/old.sql"), "true", "read"),
    ];
    for ((before, effect, access), id) in cases.iter().flat_map(|case| [(case, json!("call-1")), (case, json!(null))]) {
        let world = World::new();
        world.write("db/old.sql", "");
        for access in ["create", "modify", "delete", "read"] {
            world.doc(access, &format!("paths: db/*.sql\naccess: {access}\nresponse: done\nmode: dumb"));
        }
        let before = with(before.clone(), json!({"tool_use_id": id}));
        assert_eq!(world.fired(&before), NONE);
        // Another call comes in between.
        world.hook(&with(bash("touch other"), json!({"tool_use_id": "call-2"})));
        world.sh(effect);
        let after = with(before, json!({"hook_event_name": "PostToolUse", "tool_response": "done"}));
        let after = serde_json::from_str(&after.to_string().replace("$PROJECT/db", "./db")).unwrap();
        assert_eq!(world.fired(&after), [*access], "{after}");
    }
}

#[test]
fn calls_that_never_end_do_not_make_the_state_grow() {
    let world = World::new();
    let size_after = |calls: std::ops::Range<usize>| {
        calls.for_each(|number| drop(world.hook(&bash(&format!("rm file-{number}")))));
        world.sh("cat ~/.local/state/ctxroute/sessions/*.json").matches("/file-").count()
    };
    assert_eq!([size_after(0..10), size_after(10..50)], [10, 32]);
}

#[test]
fn a_command_is_found_behind_runners_interpreters_and_containers() {
    check(
        "match: [cmd:pytest, cmd:prisma migrate, cmd:manage.py flush, cmd:pnpm run build, cmd:npm test]",
        r#"
        + uv run --with x pytest
        + uvx pytest==8
        + python3.12 -m pytest -k a
        + npx -y prisma@latest migrate dev
        + pnpm dlx prisma migrate
        + yarn prisma migrate
        + poetry run python manage.py flush
        + docker compose -f a.yml run --rm -e A=1 web pytest
        + docker exec -it web sh -c 'cd app && pytest'
        + kubectl -n prod exec pod -c web -- pytest
        + ssh -p 22 host 'cd app; pytest'
        + git submodule foreach --recursive pytest
        + bash <<E⏎pytest⏎E
        + t=pytest; $t
        + pnpm build
        + yarn run prisma migrate reset
        + yarn workspace api prisma migrate
        + npx -c 'prisma migrate'
        + coverage run -m pytest
        + npm run test -- -u
        - uv add pytest
        - pip install pytest
        - docker run pytest
        - python -c pytest
        - command -v pytest
        - pnpm add prisma migrate
        - cat <<'E'⏎$(pytest)⏎E
        "#,
    );
}

#[test]
fn what_is_certain_is_expanded_and_nothing_else() {
    check(
        "paths: db/m/**\naccess: [modify, delete]",
        r#"
        + rm {lib,db/m}/1.sql
        + rm db/m/{0..2}.sql
        + d=db; f="$d/m/1.sql"; rm "$f"
        + all=(new.sql db/m/1.sql); rm "${all[@]}"
        + for d in lib db/m; do for f in $d/*; do rm $f; done; done
        + sed -i s/a/b/ db/m/$n.sql
        + eval 'cd db'; rm m/1.sql
        + git apply <<E⏎--- a/db/m/1.sql⏎+++ b/db/m/1.sql⏎@@ -0,0 +1 @@⏎+a⏎E
        + cp -r lib/. db/m
        - rm '{lib,db/m}/1.sql'
        - f=db/m/1.sql; f=new.sql; rm $f
        - (f=db/m/1.sql); rm $f
        - f=db/m/1.sql; read f; rm $f
        - bash -c 'cd db'; rm m/1.sql
        + rm db; rm -r db
        - rm -f db/m/2.sql
        - rm db/m/*.orig
        - rm db/*
        - echo a > "db/m/$(date +%s).sql"
        - cd db/m; cd "$(mktemp -d)"; rm -rf *
        - git stash show -p -- db/m
        - touch db/m/2.sql; rm db/m/2.sql
        - docker exec db rm db/m/1.sql
        "#,
    );
    let report = World::new().ok(&["explain", "--command", "python3 fix.py > $log"]);
    has(&report, "unknown    word: $log\n  unknown    effects: python3 fix.py");
}

#[test]
fn a_path_that_is_only_named_is_not_read() {
    let table = "- ls db/m\n- test -f db/m/1.sql\n- git check-ignore db/m/1.sql\n- tar cf a --exclude db/m lib\n- git rm --cached db/m/1.sql\n- grep db/m lib\n- grep -r --exclude=db/m a lib";
    check("paths: db/m/**\naccess: read", &format!("{table}\n+ grep a db/m/1.sql\n+ grep -e a db/m/1.sql"));
    check("paths: db/m/**", "+ ls db/m\n+ test -f db/m/1.sql\n- grep db/m lib");
}

#[test]
fn printed_text_is_followed_through_a_pipe_or_a_group() {
    check(
        "paths: new.sql\ncontent: drop",
        "+ echo drop | tee new.sql\n+ echo drop | sort > new.sql\n+ { echo drop; } > new.sql\n+ (echo drop) > new.sql
         + cat <<E 2>err | tee new.sql⏎drop⏎E\n- echo drop | grep -f new.sql\n- echo drop; touch new.sql",
    );
}

#[test]
fn a_guard_holds_at_the_end_of_a_long_line() {
    let world = World::new();
    world
        .doc("file", "paths: db/migrations/001.sql\naccess: delete\nenforce: always")
        .write("db/migrations/001.sql", "");
    world.doc("push", "match: cmd:git push -f\nenforce: always");
    (0..260).for_each(|number| _ = world.write(&format!("pk/{number}/a.txt"), ""));
    let rounds = |count| (0..count).map(|it| format!("cd packages/pkg-{it}; touch a; cd ../..; ")).collect::<String>();
    for line in [
        "ls pk/*/*.txt; rm db/migrations/*.sql".to_owned(),
        rounds(200) + "cd db; rm migrations/001.sql",
        rounds(3000) + "cd db; rm migrations/001.sql",
        format!("cat > a <<E\n{}\nE\ngit push -f", "a $b ".repeat(30_000)),
        format!("cat > a <<E\n{} $(git push -f) a\nE", "a ${b} ".repeat(30_000)),
        format!("{}git push -f", "pushd a; popd; if a; then b=1; fi; ".repeat(3000)),
    ] {
        let reply = world.hook(&bash(&line));
        assert_eq!((&*reply.decision, reply.notice.contains("limit")), ("deny", false), "{line:.50}");
    }
    let reply = world.hook(&bash("touch {1..9999}{1..9999}; git push -f"));
    assert_eq!((&*reply.decision, reply.notice.contains("grow past the limit")), ("deny", true));
}
