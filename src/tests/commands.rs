//! Tests of `cmd:` patterns against the words of one command.

use serde_json::json;

use crate::lang::Pattern;
use crate::lang::node::Node;
use crate::lang::pattern::Test;
use crate::lang::value::Lower;
use crate::rules::command::meets;

#[test]
fn commands_match_by_program_operands_and_options() {
    for (text, yes, no) in [
        (
            "git push",
            "git push;git push a;git -C a push;git -v push;git -C push push;git -- push",
            "git;got push;git a push;git -a=b c push;git -C -- a push;git - push",
        ),
        ("./bin/a*|b", "ax;b", "c"),
        ("a b c", "a b -x y c;a b c d", "a c b;a b;a b y c"),
        ("a --force", "a b --force;a --force=x", "a --force-x;a -- --force;a force"),
        ("a -f", "a -uf;a -f.bak;a -f=x", "a --f;a -uf=x;a -u.f;a f;a -u"),
        ("a -rf --x=y*", "a -rf --x=yz", "a -rfv --x=y;a -rf;a -rf --x=z"),
        ("a -f|+*", "a b +c;a -- +c", "a b"),
        ("a -", "a -", "a b -"),
        ("rm -rf", "rm -fr a;rm -r -f a;rm -rfv a;rm a -R --force;rm --rec --for", "rm -r a;rm -f a;rm -- -rf"),
        (
            "kubectl delete --namespace=prod",
            "kubectl --namespace prod delete pod a;kubectl delete -n prod a;kubectl delete -nprod",
            "kubectl delete -n dev prod;kubectl -n prod get a",
        ),
        ("curl -X DELETE", "curl u -X DELETE;curl -XDELETE u;curl -sX DELETE u;curl --request DELETE", "curl -X GET u"),
        ("git reset --hard", "git reset --har;git reset --ha a", "git reset --soft;git reset --hardly"),
        ("git push --force", "git push -f;git push --forc", "git push --force-with-lease;git push --follow-tags"),
        ("make deploy", "make ENV=prod build deploy;make -j4 deploy", "make build"),
        ("psql *DROP*", "psql -c DROP;psql -d a -c DROP", "psql -c SELECT"),
        ("python pip install", "python -m pip install a", "python -m pip list"),
        (
            "kubectl logs -f api* -n prod",
            "kubectl logs api-1 -f -n prod;kubectl logs -f -n prod api",
            "kubectl logs api",
        ),
        ("docker compose stop -v", "docker compose stop -fsv;docker compose stop -f -v", "docker compose stop -f"),
        ("mvn -DskipTests", "mvn -DskipTests=true package", "mvn -Dskip"),
        ("sudo rm -f", "sudo rm -r -f a", "sudo rm -r a"),
        ("terraform apply -auto-approve", "terraform apply --auto-approve", "terraform apply"),
        ("git checkout -- .", "git checkout -- .;git checkout .", "git checkout -- a"),
        ("cargo publish", "cargo +stable publish", "cargo test publish"),
        (
            "git commit -n",
            "git commit -nm a;git commit --no-verify",
            "git commit -m -n;git commit -mn;git commit -uno;git commit -am -n",
        ),
        (r#"a "b|c"|d"#, "a b|c;a d", "a b"),
    ] {
        let Test::Command(wanted) = Pattern::lower(&Node::from_json(&json!(format!("CMD: {text}")))).unwrap().test
        else {
            panic!()
        };
        let matches = |line: &str| meets(&wanted, &line.split(' ').collect::<Vec<_>>());
        yes.split(';').for_each(|line| assert!(matches(line), "{text}: {line}"));
        no.split(';').for_each(|line| assert!(!matches(line), "{text}: {line}"));
    }
}
