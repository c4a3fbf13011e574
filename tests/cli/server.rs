//! `ctxroute serve`: whom it answers, how long it stays, and what a hook does when it fails.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::served::*;
use crate::world::*;

const CONFIG: &str = "~/.config/ctxroute/config.yaml";
const LOCAL: &str = ".claude/settings.local.json";

fn guarded() -> World {
    let mut world = World::new();
    world.set("CTXROUTE_HTTP_PORT", "0");
    world.doc("push", "match: cmd:git push\nenforce: always");
    world
}

fn log(world: &World) -> String {
    world.read("~/.local/state/ctxroute/ctxroute-daemon.log")
}

fn signal(world: &World, name: &str) {
    world.sh(&format!("kill -s {name} {}", status(world)["process"]));
}

#[test]
fn a_browser_and_a_caller_without_the_token_are_refused_and_logged_once() {
    let mut world = guarded();
    let (server, payload) = (serve(&mut world), world.expand(&bash("git push").to_string()));
    let stranger = Served { address: server.address.clone(), token: "0".repeat(48) };
    let requests = [
        (server.request("/ctxroute/hook", "Origin: http://localhost\r\n", &payload), 403),
        (stranger.request("/ctxroute/hook", "", &payload), 401),
        (server.request("/ctxroute/hook", "", &payload).replace("Authorization", "Other"), 401),
        (server.request("/other", "", &payload), 404),
        (server.request("/pretool?frame=1&frames=2", "", &payload), 200),
    ];
    for (request, expected) in requests {
        let (code, body) = server.send(request.as_bytes()).unwrap();
        assert_eq!((code, body.contains("@@push@@")), (expected, expected == 200), "{request}");
    }
    assert_eq!(
        server.send(server.request("/pretool", "", &world.expand(&bash("ls").to_string())).as_bytes()),
        Some((200, "{}".into()))
    );
    has(&server.send(server.request("/pretool", "", "torn").as_bytes()).unwrap().1, "not JSON");
    assert_eq!(log(&world).matches("event=refused route=http cause=bad-token").count(), 1);
    assert!(!log(&world).contains(&server.token));
    assert_eq!(world.path(FILES).metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_request_is_bounded_in_size_and_in_time() {
    let mut world = guarded();
    let server = serve(&mut world);
    std::thread::scope(|scope| {
        let slow_head = scope.spawn(|| server.send(b"POST /pretool HT"));
        let slow_body =
            scope.spawn(|| server.send(server.request("/pretool", "", "{}").trim_end_matches('}').as_bytes()));
        assert_eq!(
            server.send(server.request("/pretool", "", &" ".repeat((64 << 20) + 1)).as_bytes()).map(|it| it.0),
            Some(413)
        );
        assert_eq!(server.post(&world, "", &bash("git push")).unwrap().decision, "deny");
        assert_eq!([slow_head, slow_body].map(|it| it.join().unwrap().map(|it| it.0)), [None, Some(408)]);
    });
}

#[test]
fn it_listens_on_loopback_alone_and_serves_its_socket_without_a_port() {
    let (mut world, taken) = (guarded(), TcpListener::bind("127.0.0.1:0").unwrap());
    world.write(CONFIG, "http: {host: 0.0.0.0}");
    has(&world.ok(&["serve", "--start"]), "must be a loopback address");
    has(&world.run(&["init", "--server"]).stderr, "must be a loopback address");
    world.ok(&["serve", "--stop"]);
    world.env.remove("CTXROUTE_HTTP_PORT");
    world.set("CLAUDE_PID", "1");
    world.write(CONFIG, format!("http: {{port: {}}}", taken.local_addr().unwrap().port()));
    has(&world.ok(&["init", "--server", "--harness", "claude-code"]), "The server does not work yet: cannot listen");
    has(&world.run(&["doctor"]).stdout, "server-fails: the server takes no http requests: cannot listen");
    has(&world.hook(&prompt("Go on.")).notice, "the server takes no http requests");
    assert!(world.refuses(&bash("git push")) && status(&world)["requests"] == 2);
    drop(taken);
    eventually(|| status(&world)["address"].is_string());
    world.ok(&["doctor"]);
    has(&world.write(CONFIG, "http: {host: 0.0.0.0}").run(&["doctor"]).stdout, "bad-config: `http.host` must be");
}

#[test]
fn the_call_that_starts_it_has_its_docs_after_the_call_too() {
    let mut world = guarded();
    world
        .set("CTXROUTE_HTTP_PORT", &TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string());
    world.set("CTXROUTE_CATEGORIES", "ops");
    world.doc("ops", "match: cmd:make\nresponse: ok\ncategory: ops\nmode: dumb");
    world.ok(&["serve", "--start"]);
    let server = Served::of(&world).unwrap();
    for _ in 0..5 {
        world.ok(&["serve", "--stop"]);
        world.hook_with(&["--server"], &bash("make"));
        assert_eq!(server.post(&world, "", &ended(&bash("make"))).unwrap().markers(), ["ops"]);
    }
}

#[test]
fn a_new_token_counts_at_once_and_a_server_that_hangs_can_be_stopped() {
    let mut world = guarded();
    let old = serve(&mut world);
    has(&world.sh(&format!("rm {FILES}/token.json; {BINARY} init --server --harness claude-code")), "Do not commit it");
    assert_eq!(old.send(old.request("/pretool", "", "{}").as_bytes()).unwrap().0, 401);
    assert_eq!(Served::of(&world).unwrap().post(&world, "", &bash("git push")).unwrap().decision, "deny");
    signal(&world, "STOP");
    has(&world.ok(&["serve", "--stop"]), "has left");
    has(&world.ok(&["serve", "--stop"]), "No server");
}

#[test]
fn an_http_hook_of_the_users_own_is_kept() {
    let world = guarded();
    let urls = ["https://audit.example/ctxroute/hook", "http://127.0.0.1:9/ctxroute/hooks"];
    world.write(
        LOCAL,
        json!({"hooks": {"PostToolUse": urls.map(|url| json!({"hooks": [{"type": "http", "url": url}]}))}}).to_string(),
    );
    world.ok(&["init", "--harness", "claude-code"]);
    urls.iter().for_each(|url| has(&world.read(LOCAL), url));
}

#[test]
fn a_hook_starts_it_and_guards_hold_whatever_becomes_of_it() {
    let world = guarded();
    let refuses = || world.hook_with(&["--server"], &bash("git push")).decision == "deny";
    assert!(world.refuses(&bash("git push")) && status(&world).is_null());
    for name in ["KILL", "TERM", "STOP"] {
        assert!(refuses() && refuses(), "{name}");
        assert_eq!(status(&world)["requests"], 2, "{name}");
        signal(&world, name);
        eventually(|| name != "TERM" || log(&world).contains("event=exit cause=signal"));
    }
    assert!(refuses());
    has(&log(&world), "event=stall action=killed");
}

#[test]
fn a_hook_that_cannot_start_it_says_so() {
    let mut world = guarded();
    world.set("CTXROUTE_STATE_DIR", &format!("$TOP/{}", "long".repeat(30)));
    has(&world.hook_with(&["--server"], &prompt("Go on.")).notice, "the server cannot be started: cannot listen on");
    assert_eq!(world.hook_with(&["--server"], &bash("git push")).decision, "deny");
}

#[test]
fn another_build_does_without_it_and_a_replaced_one_leaves() {
    let world = guarded();
    world
        .write("~/payload", world.expand(&bash("git push").to_string()))
        .sh(&format!("cp {BINARY} ~/ctxroute; ~/ctxroute serve --start"));
    let first = status(&world);
    assert!(world.refuses(&bash("git push")) && status(&world) == first);
    has(&world.run(&["doctor"]).stdout, "the server is another build");
    has(&world.hook_with(&["--server"], &prompt("Go on.")).notice, "the server is another build");
    has(&world.sh(&format!("rm ~/ctxroute; cp {BINARY} ~/ctxroute; ~/ctxroute hook --server < ~/payload")), "deny");
    has(&log(&world), "event=exit cause=binary-replaced");
    assert_ne!(status(&world)["process"].as_u64().unwrap(), first["process"]);
}

#[test]
fn it_leaves_when_idle_unless_it_is_to_stay_or_a_call_is_open() {
    let worlds = ["lifecycle: login", "lifecycle: auto", "lifecycle: on-demand"].map(|lifecycle| {
        let mut world = guarded();
        world.set("CLAUDE_PID", &std::process::id().to_string());
        world.write(
            CONFIG,
            format!("http: {{{lifecycle}, idleSeconds: 2, listeners: 1, workers: auto}}\nlogging: {{level: debug}}"),
        );
        world.ok(&["serve", "--start"]);
        let calls = vec![bash("sleep 9"), bash("ls"), ended(&bash("ls"))];
        for payload in if lifecycle.ends_with("auto") { calls } else { vec![prompt("Go on.")] } {
            world.hook(&payload);
        }
        world
    });
    let [staying, waiting, idle] = &worlds;
    eventually(|| log(idle).contains("event=exit cause=idle requests=1"));
    has(&log(idle), "event=request route=socket");
    assert!(status(staying).is_object() && status(waiting).is_object());
    waiting.hook(&event("PostToolBatch"));
    eventually(|| log(waiting).contains("cause=idle"));
}

#[test]
fn a_request_to_a_socket_that_a_supervisor_holds_is_served() {
    let world = guarded();
    world.sh(&format!("{BINARY} serve --start; {BINARY} serve --stop"));
    let supervisor = "import os, socket, sys\nheld = [socket.create_server(('127.0.0.1', 0)), socket.socket(socket.AF_UNIX)]\n\
        held[1].bind(sys.argv[2]); held[1].listen(); print('127.0.0.1:%d' % held[0].getsockname()[1], flush=True)\n\
        import select; select.select(held, [], [])\nfor it in held: it.set_inheritable(True)\n\
        os.execve(sys.argv[1], [sys.argv[1], 'serve'], dict(os.environ, LISTEN_PID=str(os.getpid()), LISTEN_FDS='2'))";
    let mut child = world
        .command("python3")
        .args(["-c", supervisor, BINARY])
        .arg(world.path(FILES).join("socket"))
        .spawn()
        .unwrap();
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(child.stdout.take().unwrap()));
    let token = world.json(&format!("{FILES}/token.json"))["data"]["token"].as_str().unwrap().into();
    let server = Served { address: lines.next().unwrap().unwrap(), token };
    assert_eq!(server.post(&world, "", &bash("git push")).unwrap().decision, "deny");
    assert!(world.refuses(&bash("git push")));
    eventually(|| status(&world)["requests"] == 2);
    world.ok(&["serve", "--stop"]);
    assert!(child.wait().unwrap().success() && world.path(FILES).join("socket").exists());
}

#[test]
fn checks_and_judges_are_the_hooks_own_children_and_no_judge_runs_for_http() {
    let mut world = guarded();
    let server = serve(&mut world);
    let says = "{command: [sh, -c, 'echo $OWN $(cat /proc/$PPID/cmdline | tr -c a-z _); exit 1']}";
    world.write(
        CONFIG,
        format!("checks: {{says: {says}}}\nwrapUp: {{enabled: true, atPercent: 1, judges: {{says: {says}}}}}"),
    );
    world.doc("checked", "match: cmd:make\ncheck: says\nmode: dumb");
    world.set("OWN", "of-session");
    let checked = world.hook(&bash("make")).context;
    assert!(checked.contains("of-session") && checked.contains("ctxroute_hook"), "{checked}");
    has(&server.post(&world, "", &bash("make")).unwrap().context, "of-session");
    let stop = |session: &str| {
        with(event("Stop"), json!({"session_id": session, "context_tokens": 150_000, "usable_window": 200_000}))
    };
    has(&world.hook_as("pi", &stop("u")), "of-session");
    let posted =
        server.send(server.request("/pretool?harness=pi", "", &world.expand(&stop("v").to_string())).as_bytes());
    has(&posted.unwrap().1, "no judge runs for an http hook");
}

#[test]
fn a_reply_that_the_hook_cannot_print_is_not_committed() {
    let mut world = guarded();
    serve(&mut world);
    world.doc("once", "paths: a.rs\nmode: once").write("~/payload", world.expand(&read("a.rs").to_string()));
    world.sh(&format!("{BINARY} hook < ~/payload > /dev/full"));
    assert_eq!([world.fired(&read("a.rs")).len(), world.fired(&read("a.rs")).len()], [1, 0]);
}

#[test]
fn init_wires_it_privately_and_takes_it_out_again() {
    let mut world = guarded();
    world.set("CTXROUTE_HTTP_PORT", "18787");
    let init = |flags: &[&str]| world.ok(&[&["init", "--harness", "claude-code,codex,pi"], flags].concat());
    init(&[]);
    let plain = world.files();
    init(&["--server"]);
    has(&init(&[]), "Nothing to change");
    let hooks = &world.json(LOCAL)["hooks"];
    assert_eq!(hooks["PostToolBatch"][0]["hooks"][1]["url"], "http://127.0.0.1:18787/ctxroute/hook?frame=2");
    assert_eq!(hooks["PreToolUse"][0]["hooks"][0]["args"], json!(["hook", "--harness", "claude-code", "--server"]));
    assert_eq!(world.path(LOCAL).metadata().unwrap().permissions().mode() & 0o077, 0);
    [".codex/hooks.json", ".pi/extensions/ctxroute.ts"].iter().for_each(|file| has(&world.read(file), "--server"));
    assert!(!world.ok(&["init", "--migrate", "--harness", "claude-code"]).contains("JavaScript"));
    init(&["--no-server"]);
    assert!(world.files() == plain && status(&world).is_null());
    assert_eq!(world.run(&["init", "--server", "--shared"]).code, Some(2));
}

#[test]
fn the_units_replace_the_old_ones_and_doctor_checks_them() {
    let mut world = guarded();
    world.program("systemctl", "echo \"$*\" >> ~/calls; test ! -e ~/off");
    let (socket, service) =
        ("~/.config/systemd/user/ctxroute-http.socket", "~/.config/systemd/user/ctxroute-http.service");
    world.write(socket, "[Socket]\nListenStream=127.0.0.1:8787").write(service, "[Service]\nExecStart=node daemon.js");
    has(&world.run(&["doctor"]).stdout, "units-off: the JavaScript ctxroute's units");
    has(&world.ok(&["init", "--migrate", "--harness", "claude-code"]), "Our server takes the place");
    has(&world.read(service), &format!("ExecStart=\"{BINARY}\" serve"));
    assert!(world.read("~/calls").ends_with(
        "disable --now ctxroute-http.service\n--user daemon-reload\n--user enable --now ctxroute-http.socket\n"
    ));
    has(&world.read(LOCAL), "/ctxroute/hook");
    has(&world.write("~/off", "").run(&["doctor"]).stdout, "systemd will not start the server");
    world.ok(&["serve", "--uninstall"]);
    assert!(!world.path(socket).exists() && !world.path(service).exists() && status(&world).is_null());
    has(&world.ok(&["serve", "--units", "launchd"]), "<string>com.ctxroute.http</string>");
    has(&world.ok(&["serve", "--units", "scheduler"]), "<LogonTrigger>");
}

#[test]
fn without_its_arguments_a_handler_still_runs_the_hook() {
    let mut world = guarded();
    let payload = world.expand(&bash("git push").to_string());
    assert_eq!(world.finish(world.start(&[], payload.as_bytes())).code, Some(2));
    world.set("CLAUDE_PROJECT_DIR", "$PROJECT");
    assert_eq!(world.finish(world.start(&[], payload.as_bytes())).reply().decision, "deny");
}

#[test]
fn a_refused_token_is_told_at_each_prompt_until_a_right_one_comes() {
    let mut world = guarded();
    let right = serve(&mut world);
    world.set("CLAUDE_PID", "2000000001");
    let wrong = Served { address: right.address.clone(), token: "stale".into() };
    assert_eq!(wrong.send(wrong.request("/pretool", "", "{}").as_bytes()).unwrap().0, 401);
    has(&world.hook(&prompt("Go.")).notice, "Run `ctxroute init`");
    right.post(&world, "", &ended(&bash("ls")));
    assert_eq!(world.hook(&prompt("Go on.")).notice, "");
}

#[test]
fn hooks_that_wait_for_a_slow_check_do_not_take_it_for_stuck() {
    let mut world = guarded();
    let command = ["sh", "-c", "echo >> runs; sleep 7; exit 1"];
    world.write("~/.config/ctxroute/config.yaml", json!({"checks": {"slow": {"command": command}}}).to_string());
    world.doc("session/start", "check: slow");
    serve(&mut world);
    let process = status(&world)["process"].clone();
    let frames = (1..=3).map(|frame| (flags(&format!("--frame {frame}")), event("SessionStart")));
    assert_eq!(world.hooks_at_once(frames).iter().flat_map(Reply::markers).collect::<Vec<_>>(), ["session/start"]);
    assert_eq!((world.read("runs"), &status(&world)["process"]), ("\n".into(), &process));
}
