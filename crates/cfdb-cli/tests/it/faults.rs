//! After a fault there is the right answer or a clear error, and no stored snapshot is lost.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use crate::support::{Run, Workspace, files_below};

const SOURCE: &str = "pub fn pay() { chrono::Utc::now(); }\n";
const CALLS: &str = "MATCH (a:Item)-[:CALLS]->(b:Item) RETURN a.qname, b.qname";

/// A workspace with the keyspace `kept`, and that keyspace's dump.
fn stored() -> (Workspace, String) {
    let shop = Workspace::shop(SOURCE);
    shop.cfdb(&["extract", "--keyspace", "kept"]).exits(0);
    let dump = dump(&shop, "kept");
    (shop, dump)
}

fn dump(shop: &Workspace, keyspace: &str) -> String {
    shop.cfdb(&["dump", "--keyspace", keyspace]).exits(0).stdout
}

fn many_functions(prefix: &str) -> String {
    (0..300).map(|n| format!("pub fn {prefix}_{n}() {{ pay(); }}\n")).collect::<String>() + SOURCE
}

#[test]
fn a_kill_at_any_moment_leaves_each_keyspace_whole() {
    let (shop, kept) = stored();
    shop.write("src/lib.rs", many_functions("first"));
    let started = Instant::now();
    shop.cfdb(&["extract", "--keyspace", "moving"]).exits(0);
    let whole_run = started.elapsed();
    for step in 1..=10 {
        let before = dump(&shop, "moving");
        shop.write("src/lib.rs", many_functions(&format!("step_{step}")));
        let mut child =
            shop.command(&["extract", "--keyspace", "moving"]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run * step / 10);
        child.kill().unwrap();
        child.wait().unwrap();
        let after = dump(&shop, "moving");
        assert!(after == before || after == shop.cfdb(&["dump"]).exits(0).stdout, "step {step}");
    }
    shop.cfdb(&["check"]).exits(1);
    assert_eq!(dump(&shop, "kept"), kept);
}

#[test]
fn processes_that_share_a_db_all_succeed() {
    let (shop, kept) = stored();
    shop.write("src/lib.rs", many_functions("new"));
    let jobs: [(&[&str], i32); 4] = [
        (&["extract", "--keyspace", "same"], 0),
        (&["query", CALLS], 0),
        (&["check"], 1),
        (&["query", CALLS, "--keyspace", "kept"], 0),
    ];
    std::thread::scope(|scope| {
        let runs = [jobs, jobs].concat().into_iter().map(|(args, code)| (&shop, args, code));
        let runs: Vec<_> =
            runs.map(|(shop, args, code)| scope.spawn(move || shop.cfdb(args).exits(code).stdout)).collect();
        let outputs: Vec<String> = runs.into_iter().map(|run| run.join().unwrap()).collect();
        assert_eq!(outputs[..4], outputs[4..]);
    });
    assert_eq!(dump(&shop, "kept"), kept);
}

#[test]
fn the_working_tree_heals_and_a_damaged_keyspace_is_an_error() {
    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| {
            let middle = bytes.len() / 2;
            bytes.iter_mut().skip(middle).take(1).for_each(|byte| *byte ^= 1);
        },
    ];
    let (shop, kept) = stored();
    let (rows, findings) = (shop.rows(CALLS), shop.cfdb(&["check"]).exits(1).stdout);
    for damage in damages {
        let spoil = |folder: &str| {
            for file in files_below(&shop.root.join(folder)) {
                let mut bytes = fs::read(&file).unwrap();
                damage(&mut bytes);
                fs::write(file, bytes).unwrap();
            }
        };
        [".cfdb/db/cache", "../cache"].into_iter().for_each(spoil);
        assert_eq!(shop.cfdb(&["query", CALLS, "--keyspace", "kept"]).exits(0).json()["rows"], rows);

        [".cfdb/db/cache", ".cfdb/db/objects"].into_iter().for_each(spoil);
        shop.cfdb(&["query", CALLS, "--keyspace", "kept"]).exits(2).says("damaged");
        assert_eq!(shop.cfdb(&["check"]).exits(1).stdout, findings);

        [".cfdb/db/trees", ".cfdb/db/keyspaces"].into_iter().for_each(spoil);
        shop.cfdb(&["dump", "--keyspace", "kept"]).exits(2).says("damaged");
        assert_eq!(shop.rows(CALLS), rows);
        shop.cfdb(&["extract", "--keyspace", "kept"]).exits(0);
        assert_eq!(dump(&shop, "kept"), kept);
    }
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let (shop, kept) = stored();
    let path = ".cfdb/db/keyspaces/kept.json";
    let manifest = shop.read(path);
    shop.write(path, manifest.replace(r#""format":2"#, r#""format":3"#));
    shop.cfdb(&["dump", "--keyspace", "kept"]).exits(2).says("format version 3").says("upgrade cfdb");
    shop.cfdb(&["snapshots"]).exits(0).says("format version 3");
    for step in 0..14 {
        shop.write("src/lib.rs", format!("fn step_{step}() {{}}"));
        shop.cfdb(&["check"]).exits(0);
    }
    shop.write(path, manifest);
    assert_eq!(dump(&shop, "kept"), kept);
}

/// A limit on the size of files makes writes fail part-way as a full disk does, without root.
#[test]
fn a_failed_write_is_an_error_and_loses_nothing() {
    let (shop, kept) = stored();
    shop.write("src/lib.rs", many_functions("new"));
    shop.shell("trap '' XFSZ; ulimit -f 16; $CFDB extract --keyspace kept")
        .exits(2)
        .says("cannot write")
        .says("File too large");
    assert_eq!(dump(&shop, "kept"), kept);
    shop.shell("$CFDB dump > /dev/full").exits(2).says("No space left");
    shop.cfdb(&["check"]).exits(1);
}

#[test]
fn a_read_only_checkout_is_checked_all_the_same() {
    let shop = Workspace::shop(SOURCE);
    // Root ignores permissions, unless it gives up the capability to.
    let script = r#"chmod -R a-w .; [ "$(id -u)" = 0 ] && as_user="setpriv --bounding-set=-dac_override"
        $as_user touch probe 2>/dev/null && exit 9
        $as_user "$CFDB" check; code=$?; chmod -R u+w .; exit $code"#;
    shop.shell(script).exits(1).says("src/lib.rs:1");
    assert!(!shop.root.join(".cfdb/db").exists());
}

#[test]
fn four_gigabytes_of_address_space_are_enough() {
    let shop = Workspace::shop(SOURCE);
    shop.shell(&format!("ulimit -v 4000000; $CFDB query '{CALLS}' && $CFDB check"))
        .exits(1)
        .says("chrono::Utc::now")
        .says("1 violation");
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let shop = Workspace::shop(SOURCE);
    for (verb, code) in [("dump", 0), ("check", 1), ("schema", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Run::of(shop.command(&[verb]).stdout(writer)).exits(code).stderr, "");
    }
}

#[test]
fn odd_characters_in_paths_are_kept() {
    let shop = Workspace::shop_in("it's \"é\" [x]*", "#[path = \"naïve 'one'.rs\"]\nmod odd;\n");
    shop.write("src/naïve 'one'.rs", SOURCE);
    shop.commit();
    shop.cfdb(&["check"]).exits(1).says("--> src/naïve 'one'.rs:1:29");
    shop.cfdb(&["check", "--since", "HEAD"]).exits(0);
    shop.cfdb(&["check", "--format", "sarif"]).says("src/na%C3%AFve%20%27one%27.rs");
    assert_eq!(shop.rows(CALLS).as_array().unwrap().len(), 1);
}
