//! The working tree's answers are those of the source as it is now.

use std::fs;

use serde_json::json;

use crate::support::{Run, Workspace, column, files_below};

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let shop = Workspace::shop("pub fn pay() { chrono::Utc::now(); }");
    shop.cfdb(&["check"]).exits(1);
    edit_in_secret(&shop, "src/lib.rs", "pub fn pay() { /*rono::Utc::now*/; }");
    shop.cfdb(&["check"]).exits(0);
}

#[test]
fn files_that_the_walk_skips_are_inputs_too() {
    let shop = Workspace::shop("mod generated;\ninclude!(\"part.in\");\n");
    shop.write(".gitignore", "generated.rs\n");
    shop.write("src/part.in", "fn a() {}");
    shop.cfdb(&["check"]).exits(3);
    shop.write("src/generated.rs", "fn b() {}");
    shop.cfdb(&["check"]).exits(0);
    shop.write("src/part.in", "fn c() {}");
    assert_eq!(
        column(&shop.rows("MATCH (f:Item {kind: 'Fn'}) RETURN f.name AS name"), "name"),
        json!(["b", "c"])
    );
}

/// Runs a query with a cargo that first runs one shell command, and after it another, once.
fn rows_while_cargo_runs(
    workspace: &Workspace,
    before: &str,
    after: &str,
    cypher: &str,
) -> serde_json::Value {
    let script = format!(
        "#!/bin/sh\nPATH=${{PATH#*:}}\n[ -e $0.done ] && exec cargo \"$@\"\ntouch $0.done\n\
         (cd $SHOP && {before})\ncargo \"$@\"\nstatus=$?\n(cd $SHOP && {after})\nexit $status\n"
    );
    workspace.write(".bin/cargo", script);
    workspace.shell("chmod +x .bin/cargo").exits(0);
    let path = format!("{}:{}", workspace.root.join(".bin").display(), std::env::var("PATH").unwrap());
    let mut command = workspace.command(&["query", cypher]);
    Run::of(command.env("PATH", path).env("SHOP", &workspace.root)).exits(0).json()["rows"].take()
}

#[test]
fn a_manifest_saved_while_cargo_starts_is_not_stored_under_its_earlier_self() {
    let manifest = "[package]\nname = 'till'\nversion = '1.0.0'\n";
    let till = Workspace::new(&format!("//- Cargo.toml\n{manifest}//- src/lib.rs\npub fn open() {{}}\n"));
    let (original, names) =
        (till.read("Cargo.toml"), "MATCH (c:Crate {is_extern: false}) RETURN c.name AS name");
    let rows = rows_while_cargo_runs(&till, "sed -i s/till/safe/ Cargo.toml", "true", names);
    assert_eq!(column(&rows, "name"), json!(["safe"]));
    till.write("Cargo.toml", original);
    assert_eq!(column(&till.rows(names), "name"), json!(["till"]));
}

#[test]
fn a_target_added_just_after_cargo_has_looked_is_in_the_next_answer() {
    let shop = Workspace::shop("pub fn pay() {}");
    let late = "MATCH (f:Item {name: 'late'}) RETURN f.file AS file";
    assert_eq!(
        rows_while_cargo_runs(&shop, "true", "mkdir tests && echo 'fn late() {}' > tests/late.rs", late),
        json!([])
    );
    assert_eq!(column(&shop.rows(late), "file"), json!(["tests/late.rs"]));
}

#[test]
fn queued_requests_share_a_look_at_the_source_and_later_ones_do_not() {
    let shop = Workspace::shop("pub fn first() {}");
    let mut options = cfdb::Options::default();
    options.workspace = Some(shop.root.clone().try_into().unwrap());
    let cfdb = cfdb::Cfdb::open(options).unwrap();
    let ask = |turn: Option<(u64, u64)>| {
        turn.inspect(|&(number, newest)| cfdb.take_turn(number, newest));
        let request = cfdb::QueryRequest::new(
            "MATCH (f:Item {kind: 'Fn', crate: 'domain-shop'}) RETURN f.name AS name",
        );
        cfdb.query(&request).unwrap().table.rows[0]["name"].clone()
    };
    assert_eq!(ask(Some((1, 3))), "first");
    shop.write("src/lib.rs", "pub fn second() {}");
    assert_eq!(ask(Some((3, 4))), "first");
    assert_eq!(ask(Some((4, 5))), "second");
    shop.write("src/lib.rs", "pub fn third() {}");
    assert_eq!(ask(None), "third");
}

fn edit_in_secret(workspace: &Workspace, name: &str, text: &str) {
    let path = workspace.root.join(name);
    let before = fs::metadata(&path).unwrap();
    assert_eq!(before.len(), text.len() as u64);
    workspace.write(name, text);
    fs::File::options().write(true).open(path).unwrap().set_modified(before.modified().unwrap()).unwrap();
}

/// Modules that import and call one another, so that an edit to one rebinds calls in the others.
pub struct Editor {
    pub shop: Workspace,
    random: fastrand::Rng,
}

impl Editor {
    const MODULES: [&str; 4] = ["a", "b", "c", "d"];

    pub fn new(seed: u64) -> Self {
        let shop = Workspace::shop("pub mod a;\npub mod b;\npub mod c;\npub mod d;\n");
        let mut editor = Self { shop, random: fastrand::Rng::with_seed(seed) };
        for name in Self::MODULES {
            let (module, script) = (editor.module(), editor.script());
            editor.shop.write(&format!("src/{name}.rs"), module);
            editor.shop.write(&format!("web/{name}.ts"), script);
        }
        editor
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn module(&mut self) -> String {
        let (from, other) = (self.pick(&Self::MODULES), self.pick(&Self::MODULES));
        let import = self.pick(&["Till as Other", "*", "{Till as Other, make as build}"]);
        let returned = self.pick(&["Till", "chrono::Utc", "Option<Till>"]);
        let call = self.pick(&["stamp(1)", "stamp(1).max(2)", "unwrap().stamp(1)"]);
        let expansion = self.pick(&["chrono::Utc::now()", "make()"]);
        format!(
            "use crate::{from}::{import};\npub struct Till;\nimpl Till {{ pub fn stamp(&self, _: u8) -> i64 {{ 1 }} }}\n\
             macro_rules! go {{ () => {{ {expansion} }} }}\npub fn make() -> {returned} {{ go!(); loop {{}} }}\n\
             pub fn work(other: Other) {{ other.stamp(1); build(); crate::{other}::make().{call}; }}\n"
        )
    }

    fn script(&mut self) -> String {
        let (from, name) = (self.pick(&Self::MODULES), self.pick(&["one", "two"]));
        format!(
            "import {{ one as other }} from './{from}';\nexport * from './{from}';\nexport function {name}() {{ other(1); }}\n"
        )
    }

    pub fn edit(&mut self) {
        let name = self.pick(&Self::MODULES);
        let (flat, nested) = (format!("src/{name}.rs"), format!("src/{name}/mod.rs"));
        let (file, elsewhere) =
            if self.shop.root.join(&nested).exists() { (nested, flat) } else { (flat, nested) };
        let path = self.shop.root.join(&file);
        let text = fs::read_to_string(&path).unwrap_or_default();
        let swap = |text: String, a: &str, b: &str| {
            if text.contains(a) { text.replace(a, b) } else { text.replace(b, a) }
        };
        match self.random.u8(..9) {
            0 if !text.is_empty() => fs::remove_file(path).unwrap(),
            1 if !text.is_empty() => {
                fs::remove_file(path).unwrap();
                self.shop.write(&elsewhere, text);
            }
            2 if !text.is_empty() => edit_in_secret(&self.shop, &file, &swap(text, "stamp(1)", "stomp(1)")),
            3 => self.shop.write(&file, format!("\n{text}")),
            4 => self.shop.write("Cargo.toml", swap(self.shop.read("Cargo.toml"), "2021", "2015")),
            5 => self
                .shop
                .write("chrono/src/lib.rs", swap(self.shop.read("chrono/src/lib.rs"), "fn now", "fn wow")),
            6 => {
                let script = self.script();
                self.shop.write(&format!("web/{name}.ts"), script);
            }
            _ => {
                let module = self.module();
                self.shop.write(&file, module);
            }
        }
    }
}

#[test]
fn after_any_edits_the_dump_equals_a_fresh_one_at_any_thread_count() {
    let mut editor = Editor::new(7);
    for step in 0..18 {
        editor.edit();
        let dump = |db: &str, threads: usize| {
            let mut command = editor.shop.command(&["dump", "--db", db]);
            Run::of(command.env("RAYON_NUM_THREADS", threads.to_string())).exits(0).stdout
        };
        // A question in between leaves partial work behind, as in real use.
        editor.shop.cfdb(&["check", "--db", "../kept"]);
        assert!(
            dump("../kept", 1 + step % 4) == dump(&format!("../fresh-{step}"), 4 - step % 4),
            "they differ at step {step}"
        );
    }
}

#[test]
#[ignore = "runs cfdb four hundred times"]
fn two_hundred_edits_leave_the_db_bounded() {
    let mut editor = Editor::new(11);
    let mut sizes = Vec::new();
    for step in 0..200 {
        editor.edit();
        editor.shop.write("src/bin/step.rs", format!("fn main() {{ step_{step}(); }}"));
        editor.shop.cfdb(&["check"]);
        editor.shop.rows("MATCH (a:Item)-[:CALLS]->(b:Item) RETURN a.name, b.name");
        let files = files_below(&editor.shop.root.join(".cfdb/db"));
        sizes
            .push((files.len() as u64, files.iter().map(|file| file.metadata().unwrap().len()).sum::<u64>()));
    }
    let peak = |sizes: &[(u64, u64)]| {
        sizes.iter().fold((0, 0), |peak, size| (size.0.max(peak.0), size.1.max(peak.1)))
    };
    let (early, late) = (peak(&sizes[..40]), peak(&sizes[160..]));
    assert!(
        late.0 * 4 <= early.0 * 5 && late.1 * 4 <= early.1 * 5,
        "files and bytes grew from {early:?} to {late:?}"
    );
}

#[test]
fn an_edit_writes_only_the_shards_of_what_changed_also_beside_excluded_files() {
    let modules: String = (0..20).map(|n| format!("pub mod m{n};\n")).collect();
    let shop = Workspace::shop(&modules);
    shop.write(".cfdb/config.toml", "exclude = ['src/m19.rs']");
    for n in 0..20 {
        shop.write(&format!("src/m{n}.rs"), format!("pub fn f() {{ crate::m{}::f(); }}\n", (n + 1) % 20));
        shop.write(
            &format!("web/m{n}.ts"),
            format!("import {{ f as g }} from './m{}';\nexport function f() {{ g(); }}\n", (n + 1) % 20),
        );
    }
    let calls = "MATCH (:CallSite)-[:CALLS]->(f:Item {name: 'f'}) RETURN count(*) AS n";
    let shards = || files_below(&shop.root.join(".cfdb/db/cache/shards")).len();
    assert_eq!(shop.rows(calls), json!([{ "n": 39 }]));
    let all = shards();
    for (file, text, count) in [
        ("src/m3.rs", "pub fn f() { added(); }\nfn added() {}\n", 38),
        ("web/m3.ts", "export function f() { added(); }\nfunction added() {}\n", 37),
    ] {
        let before = shards();
        shop.write(file, text);
        assert_eq!(shop.rows(calls), json!([{ "n": count }]));
        assert!(
            all >= 40 && shards() - before <= 10,
            "{file}: {} new shards beside {all}",
            shards() - before
        );
    }
}
