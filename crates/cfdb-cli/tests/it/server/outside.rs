//! Slow tests with others' clients: a browser, the MCP SDK and schemathesis. Each is installed at a
//! pinned version into the user's cache on first use.

use std::path::Path;
use std::process::Command;

use super::clients::Server;
use super::shop;
use crate::support::{Run, Workspace, installed, npm_packages, repository};

const NPM_PACKAGES: [&str; 3] =
    ["playwright-core@1.66.1", "@modelcontextprotocol/sdk@1.32.3", "gpt-tokenizer@4.1.2"];
const SCHEMATHESIS: &str = "schemathesis==4.32.5";

#[test]
#[ignore = "needs Chromium and npm"]
fn the_page_works_in_a_browser() {
    let screenshots = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
    node(&Workspace::copy_of("fixtures/everything"), "page/main.mjs", &[screenshots.to_str().unwrap()]);
}

#[test]
#[ignore = "needs npm"]
fn the_official_mcp_client_can_use_the_tools() {
    node(&shop(), "mcp.mjs", &[env!("CARGO_BIN_EXE_cfdb")]);
}

#[test]
#[ignore = "needs Python and pip"]
fn schemathesis_finds_no_server_error() {
    let folder = installed(SCHEMATHESIS, |folder| {
        Run::of(Command::new("python3").args(["-m", "venv"]).arg(folder)).exits(0);
        Run::of(Command::new(folder.join("bin/pip")).args(["install", "--quiet", SCHEMATHESIS])).exits(0);
    });
    let workspace = shop();
    let server = Server::start(&workspace, &[]);
    let checks =
        "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";
    let mut command = Command::new(folder.join("bin/schemathesis"));
    command.args(["run", &format!("http://{}/v1/openapi.json", server.address), "--checks", checks]);
    command.args([
        "--phases",
        "examples,coverage,fuzzing",
        "--max-examples",
        "25",
        "--seed",
        "1",
        "--no-color",
    ]);
    // Its default of 10 s is less than a debug build may need for a first extraction.
    command.args(["--request-timeout", "120"]);
    command.current_dir(workspace.root.parent().unwrap()).env("NO_PROXY", "127.0.0.1");
    println!("{}", Run::of(&mut command).exits(0).stdout);
}

/// Runs a script of `tests/clients/` from beside the packages that it imports.
fn node(workspace: &Workspace, script: &str, args: &[&str]) {
    let folder = npm_packages(&NPM_PACKAGES);
    let copy = tempfile::tempdir_in(folder).unwrap();
    let scripts = repository().join("crates/cfdb-cli/tests/clients/.");
    Run::of(Command::new("cp").arg("-R").arg(scripts).arg(copy.path())).exits(0);
    println!(
        "{}",
        Run::of(workspace.program("node").arg(copy.path().join(script)).args(args)).exits(0).stdout
    );
}
