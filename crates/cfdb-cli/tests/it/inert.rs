//! Nothing of a checkout runs. Each program here only notes in `ran` that it was started.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use serde_json::json;

use crate::support::{Run, Workspace, column};

const SOURCE: &str = "pub fn pay() { chrono::Utc::now(); }\n#[test] fn pays() { pay() }\n";
const CALLEES: &str = "MATCH (:Item {name: 'f'})-[:CALLS]->(i:Item) RETURN i.qname AS name";

/// Writes a program that notes its start and fails, and returns its full path.
pub fn marker(workspace: &Workspace, path: &str) -> String {
    let ran = workspace.root.with_file_name("ran");
    workspace.write(path, format!("#!/bin/sh\necho \"$0\" >> '{}'\nexit 1\n", ran.display()));
    workspace.shell(&format!("chmod +x {path}")).exits(0);
    workspace.root.join(path).display().to_string()
}

/// The programs that have run since the last call.
pub fn ran(workspace: &Workspace) -> String {
    workspace.shell("cat ../ran; rm -f ../ran").stdout
}

/// A package whose `f` calls `dep::g`.
fn user_of(dependency: &str) -> Workspace {
    Workspace::new(&format!(
        "//- Cargo.toml\n[package]\nname = 'app'\nedition = '2021'\n[dependencies]\ndep = {dependency}\n\
         //- src/lib.rs\npub fn f() {{ dep::g() }}\n"
    ))
}

/// Runs the binary with a cargo home of its own.
fn with_home(workspace: &Workspace, home: &str, args: &[&str]) -> Run {
    Run::of(workspace.command(args).env("CARGO_HOME", workspace.root.join(home).components().as_path()))
}

/// The URL of a server on the loopback interface that gives every request this status, and the lines sent to it.
pub fn refusing_server(status: &'static str) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (sender, lines)) = (format!("http://{}/", listener.local_addr().unwrap()), channel());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            head.for_each(|line| drop(sender.send(line)));
            let _ = write!(stream, "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        }
    });
    (url, lines)
}

#[test]
fn cargo_settings_of_a_checkout_start_no_program_wherever_they_lie() {
    let places =
        [".cargo/config.toml", "rust/.cargo/config", "rust/.cargo/config.toml", "rust/.cargo/more.toml"];
    for (place, has_repository) in places.map(|place| (place, true)).into_iter().chain([(places[0], false)]) {
        let checkout = Workspace::new(
            "//- rust/Cargo.toml\n[package]\nname = 'app'\n//- rust/src/lib.rs\npub fn f() {}\n\
             //- rust/.cargo/config.toml\ninclude = ['more.toml']\n//- rust/.cargo/more.toml\n",
        );
        let program = marker(&checkout, "tools/rustc");
        let tools = program.trim_end_matches("/rustc");
        checkout.write(
            place,
            format!(
                "env.PATH = {{ value = '{tools}', force = true }}\nalias.metadata = 'run'\n\
                 [build]\nrustc = '{program}'\nrustc-wrapper = '{program}'\nrustc-workspace-wrapper = '{program}'\n"
            ),
        );
        checkout.shell("cd rust && cargo check --offline; rm -f Cargo.lock");
        assert_ne!(ran(&checkout), "", "{place}");
        marker(&checkout, "toolchain/bin/cargo");
        let toolchain = checkout.root.join("toolchain");
        checkout.write("rust/rust-toolchain.toml", format!("toolchain.path = '{}'\n", toolchain.display()));
        let cfdb = |args: &[&str]| {
            let mut command = checkout.command(args);
            Run::of(command.current_dir(checkout.root.join("rust")).env_remove("RUSTUP_TOOLCHAIN")).exits(0)
        };
        cfdb(&["dump"]).says("app::f").omits("unresolved_dependencies");
        if has_repository {
            let remote = format!("file://{}@{}", checkout.root.display(), checkout.commit());
            cfdb(&["dump", "--db", "../../other"]).says("app::f");
            cfdb(&["extract", "--rev", "HEAD"]);
            cfdb(&["extract", "--rev", &remote]);
        }
        assert_eq!(ran(&checkout), "", "{place}");
    }
}

#[test]
fn only_the_users_own_credential_provider_runs() {
    let app = user_of("{ version = '1', registry = 'mine' }");
    app.commit();
    let (program, index) = (marker(&app, "tools/provider"), refusing_server("401 Unauthorized").0);
    let registry = format!("registries.mine.index = 'sparse+{index}'\n");
    let own = format!("registries.mine.credential-provider = '{program}'\n");
    let settings = [
        own.clone(),
        format!("registry.global-credential-providers = ['cargo:token-from-stdout {program}']\n"),
        format!("registries.mine.credential-provider = ['cargo:token-from-stdout', '{program}']\n"),
        format!("registries.mine.credential-provider = 'short'\ncredential-alias.short = ['{program}']\n"),
    ];
    for setting in settings {
        app.write(".cargo/config.toml", format!("{registry}{setting}"));
        with_home(&app, "../home", &["dump"]).exits(0).says("missing_dependency");
        assert_eq!(ran(&app), "", "{setting}");
    }
    for place in ["../home/config.toml", "../.cargo/config.toml"] {
        app.write(".cargo/config.toml", &registry);
        app.write(place, &own);
        let home = app.root.with_file_name("home");
        with_home(&app, home.to_str().unwrap(), &["dump"]).exits(0);
        assert!(ran(&app).contains(&program), "{place}");
        app.write(place, "");
    }
}

#[test]
fn a_cargo_home_in_the_checkout_is_the_checkouts() {
    let dep = Workspace::new("//- Cargo.toml\n[package]\nname = 'dep'\n//- src/lib.rs\npub fn g() {}\n");
    dep.commit();
    let app = user_of(&format!("{{ git = 'file://{}' }}", dep.root.display()));
    let program = marker(&app, ".cargo/bin/rustc");
    marker(&app, ".cargo/bin/git");
    let tools = program.trim_end_matches("/rustc");
    let settings =
        format!("env.PATH = {{ value = '{tools}', force = true }}\nnet.git-fetch-with-cli = true\n");
    app.write(".cargo/config.toml", settings);
    let reply = with_home(&app, ".cargo", &["query", CALLEES]).exits(0).json();
    assert_eq!(column(&reply["rows"], "name"), json!(["dep::g"]));
    assert!(app.root.join(".cargo/git/checkouts").is_dir());
    assert_eq!(ran(&app), "");
}

#[test]
fn a_checkout_still_says_where_its_packages_come_from() {
    let vendored = "source.crates-io.replace-with = 'here'\nsource.here.directory = 'vendor'\n";
    let patched = "patch.crates-io.dep.path = 'vendor/dep'\n";
    let registry = "registries.mine.index = 'file:index'\npatch.mine.dep.path = 'vendor/dep'\n";
    for (dependency, settings) in
        [("'1'", vendored), ("'1'", patched), ("{ version = '1', registry = 'mine' }", registry)]
    {
        let app = user_of(dependency);
        app.add(
            "//- vendor/dep/Cargo.toml\n[package]\nname = 'dep'\nversion = '1.0.0'\n\
             //- vendor/dep/src/lib.rs\npub fn g() {}\n//- vendor/dep/.cargo-checksum.json\n{\"files\": {}}\n\
             //- .cargo/config.toml\ninclude = [{ path = 'sources.toml' }]\n//- .cargo/sources.toml\n",
        );
        let ask = || with_home(&app, "../home", &["query", CALLEES, "--offline"]);
        app.write(".cargo/sources.toml", settings);
        assert_eq!(
            column(&ask().exits(0).omits("unresolved").json()["rows"], "name"),
            json!(["dep::g"]),
            "{settings}"
        );
        app.write(".cargo/sources.toml", "");
        ask().omits(r#"{"name":"dep::g"}"#);
    }
}

#[test]
fn git_settings_of_a_repository_or_a_submodule_start_no_program() {
    let inner = Workspace::new("//- data.txt\n1\n//- .gitattributes\n* filter=inner\n");
    inner.commit();
    let shop = Workspace::shop(SOURCE);
    shop.add("//- .gitattributes\n*.rs filter=one diff=one\n*.toml filter=a=b\n//- notes.txt\n1\n");
    shop.commit();
    shop.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        inner.root.to_str().unwrap(),
        "inner",
    ]);
    shop.commit();
    // Git starts the signature program for any commit that has a signature.
    let signed = r"git cat-file commit HEAD | sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----'";
    shop.shell(&format!("git update-ref HEAD $({signed} | git hash-object -w -t commit --stdin)")).exits(0);

    let program = marker(&shop, ".git/hooks/post-index-change");
    let keys = "filter.one.clean filter.one.smudge filter.a=b.process filter.local.clean diff.one.textconv \
                diff.one.command diff.external core.fsmonitor core.pager gpg.program";
    keys.split(' ').for_each(|key| drop(shop.git(&["config", key, &program])));
    shop.git(&["config", "filter.one.required", "true"]);
    shop.git(&["config", "log.showSignature", "true"]);
    shop.git(&["-C", "inner", "config", "filter.inner.clean", &program]);
    shop.write(".git/info/attributes", "*.txt filter=local\n");
    shop.shell("touch -d 2020-01-01 src/lib.rs Cargo.toml notes.txt inner/data.txt").exits(0);

    let index = std::fs::read(shop.root.join(".git/index")).unwrap();
    assert_eq!(shop.cfdb(&["extract"]).exits(0).json()["snapshot"]["dirty"], false);
    shop.cfdb(&["check", "--since", "HEAD"]).exits(0).says("1 not new");
    assert_eq!(shop.cfdb(&["run", "affected-tests", "--since", "HEAD"]).exits(0).json()["rows"], json!([]));
    assert_eq!(shop.rows("MATCH (f:File) RETURN f.git_commit_count AS n"), json!([{"n": 1}]));
    shop.write("inner/data.txt", "2\n");
    assert_eq!(shop.cfdb(&["extract"]).exits(0).json()["snapshot"]["dirty"], true);
    assert_eq!(ran(&shop), "");
    assert_eq!(std::fs::read(shop.root.join(".git/index")).unwrap(), index);

    shop.shell("git log -1");
    assert_ne!(ran(&shop), "");
}

#[test]
fn a_relative_or_empty_entry_of_path_finds_no_program() {
    let shop = Workspace::shop(SOURCE);
    for program in ["git", "cargo", "rustc", "bin/git", "bin/cargo", "bin/rustc"] {
        marker(&shop, program);
    }
    shop.commit();
    for entry in ["", ".", "bin"] {
        let ask = "--db ../db$$ 'MATCH (f:File) RETURN f.git_last_author'";
        shop.shell(&format!("PATH={entry}:$PATH $CFDB query {ask}")).exits(0).says("test");
        shop.shell(&format!("PATH={entry} $CFDB query {ask}"));
    }
    assert_eq!(ran(&shop), "");
}
