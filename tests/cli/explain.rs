//! `ctxroute explain`.

use crate::world::*;

#[test]
fn it_shows_evidence_and_near_misses_and_writes_no_state() {
    let world = World::new();
    world.doc("a", "match: deploy.sh").doc("b", "match: deploy.sh\nexclude: staging");
    let output = world.ok(&["explain", "--command", "./deploy.sh staging"]);
    has(&output, "match `deploy.sh` is met by command `./deploy.sh staging`");
    has(&output, "but exclude finds `staging`");
    assert_eq!(markers(&output), ["a"]);
    assert!(!world.path("~/.local").exists());
}
