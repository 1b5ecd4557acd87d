//! What a coding agent asks first, and its host's hook.

use serde_json::{Value, json};

use crate::support::{Run, Workspace, column};

#[test]
fn search_and_map_find_what_matters_within_their_limits() {
    let shop = Workspace::new(
        "//- package.json\n{\"name\": \"shop\"}\n//- src/money.ts
/** Rounds an amount to whole cents. */
export function tidy(amount: number) { return amount; }
export function parseHTTPHeaders(text: string) { return text; }
export function größe() {}",
    );
    for at in 0..150 {
        shop.write(
            &format!("src/pages/page{at}.ts"),
            format!("import {{ tidy }} from '../money';\nexport const view{at} = () => tidy(1);"),
        );
    }
    let found = |params: &[&str]| {
        column(
            &shop.cfdb(&[&["run", "search", "--param=top=1"], params].concat()).exits(0).json()["rows"],
            "item",
        )
    };
    assert_eq!(
        found(&["--param=text=parsing a HTTP header | it's (a) \\"]),
        json!(["src/money.ts:parseHTTPHeaders"])
    );
    assert_eq!(found(&["--param=text=Größe"]), json!(["src/money.ts:größe"]));
    assert_eq!(found(&["--param=text=round cents"]), json!(["src/money.ts:tidy"]));
    assert_eq!(found(&["--param=text=round cents", "--param=use_docs=false"]), json!([]));
    assert_eq!(found(&["--param=text="]), json!([]));
    assert_eq!(
        found(&["--param=text=tidy", "--param=path=**/page{7,x}.ts"]),
        json!(["src/pages/page7.ts:view7"])
    );

    let map = shop.cfdb(&["run", "map"]).exits(0);
    let (bytes, map) = (map.stdout.len(), map.json());
    assert!(bytes <= 8000 && map["truncated"] == true, "{bytes}");
    assert_eq!(
        (&map["rows"][0]["name"], &map["rows"][1]["weight"], &map["rows"][1]["holds"][0]),
        (&json!("shop"), &json!(150), &json!("tidy"))
    );
    shop.cfdb(&["run", "map", "--param=path=src/pages/page149", "--format=text"])
        .exits(0)
        .says("view149")
        .omits("tidy");
}

#[test]
fn locate_gives_the_workspaces_frames_with_their_items_and_source() {
    let source = "export class Cart {\n  total() {\n    throw new Error('no');\n  }\n}\n";
    let shop = Workspace::new(&format!(
        "//- package.json\n{{}}\n//- api/src/cart.ts\n{source}//- web/src/cart.ts\n{}//- web/(app)/[id]/my page.ts\nlet a;\n",
        source.replace("total", "sum")
    ));
    let locate = |log: &str| {
        shop.write("../log", log);
        shop.shell("$CFDB run locate --param text=- --source 0 --format compact < ../log").exits(0)
    };
    let root = shop.root.display();
    let here = format!(
        "Error: no\n at x ({root}/node_modules/api/src/cart.ts:1:1)\n at y (/other/web/src/cart.ts:1:1)\n at z ({root}/api/src/cart.ts:3:11)\n at {root}/web/(app)/[id]/my page.ts:1:1"
    );
    locate(&here)
        .says("2 rows")
        .says("api/src/cart.ts:3 Cart.total | Error: no | throw new Error('no');")
        .says("my page.ts:1");
    locate("Error: no\n at Cart.sum (C:\\ci\\web\\src\\cart.ts:3:11)").says("web/src/cart.ts:3 Cart.sum");
    locate("Error: no\n at Cart.sum (src/cart.ts:3:11)").says("web/src/cart.ts:3 Cart.sum");
    locate("src/cart.ts(3,1): error TS1: no")
        .says("0 rows")
        .says("could be any of api/src/cart.ts, web/src/cart.ts");
    locate("all is well").says("none in the workspace");
}

#[test]
fn an_alias_that_no_import_spells_and_an_optional_field_are_known() {
    let shop = Workspace::new(
        "//- package.json\n{}\n//- tsconfig.json\n{\"compilerOptions\": {\"paths\": {\"@/*\": [\"./src/*\"]}}}
//- src/lib/h.ts\nexport interface Options { depth?: number; name: string }\n//- src/a.ts\nimport { Options } from './lib/h';",
    );
    assert_eq!(shop.cfdb(&["run", "importers", "--param=symbol=@/lib/h"]).exits(0).json()["total"], 1);
    let context = shop.cfdb(&["run", "context", "--param=symbol=@/lib/h:Options"]).exits(0).json();
    assert_eq!(context["rows"][0]["members"], json!(["depth?: number", "name: string"]));
}

fn hook(workspace: &Workspace, flags: &str, (event, tool): (&str, &str), input: Value) -> Run {
    let event = json!({ "hook_event_name": event, "tool_name": tool, "tool_input": input, "cwd": workspace.root.join("web") });
    workspace.write("../event.json", event.to_string());
    workspace
        .shell(&format!("unset CLAUDE_PROJECT_DIR; exec < ../event.json; cd web; $CFDB hook {flags}"))
        .exits(0)
}

#[test]
fn the_hook_reports_what_an_edit_broke_from_any_folder_and_else_nothing() {
    let shop = Workspace::shop("");
    shop.write("web/package.json", "{}");
    let old = "pub mod twin;\npub fn old() { chrono::Utc::now(); }\n";
    for round in 0..2 {
        shop.add(&format!("//- src/lib.rs\n{old}// {round}\n//- src/twin.rs\n// {round}\n"));
        shop.commit();
    }
    let file = json!({ "file_path": shop.root.join("src/lib.rs") });
    let edit = |text: &str| {
        shop.write("src/lib.rs", format!("{old}{text}"));
        hook(&shop, "", ("PostToolUse", "Edit"), file.clone())
    };
    let reply = edit("pub fn later() { chrono::Utc::now(); }")
        .says("3 domain_shop::later reads the clock")
        .omits("::old")
        .json();
    assert_eq!(reply["decision"], "block");
    assert!(
        reply["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap()
            .contains("src/twin.rs (2 of 2 commits)")
    );
    shop.write("src/twin.rs", "");
    edit("fn broken( {").says("parse_error");
    let quiet = edit("pub fn fine() {}");
    assert_eq!((quiet.stdout.as_str(), quiet.stderr.as_str()), ("", ""));
    assert_eq!(
        hook(&shop, "", ("PostToolUse", "Write"), json!({ "file_path": shop.root.join("../notes.md") }))
            .stdout,
        ""
    );

    let read = ("PreToolUse", "Read");
    let outline = hook(&shop, "--outline 2", read, file.clone()).says("3 pub fn fine()").json();
    assert_eq!(outline["hookSpecificOutput"]["permissionDecision"], "deny");
    let part = json!({ "file_path": file["file_path"], "limit": 2 });
    for (flags, input) in [("", &file), ("--outline", &file), ("--outline 2", &part)] {
        assert_eq!(hook(&shop, flags, read, input.clone()).stdout, "");
    }
    shop.shell("echo '{' | $CFDB hook").exits(1).says("no event");
}

#[test]
fn init_adds_the_server_and_the_hook_once_and_keeps_the_rest() {
    let shop = Workspace::new("//- package.json\n{}\n//- .mcp.json\n{\"mcpServers\": [}");
    let own = json!({ "matcher": "Write", "hooks": [{ "type": "command", "command": "fmt" }] });
    let settings = json!({ "model": "x", "hooks": { "PostToolUse": [own] } });
    shop.write(".claude/settings.json", format!("\u{feff}{settings}"));
    shop.cfdb(&["init", "--agent"]).exits(2).says(".mcp.json:1");
    shop.write(".mcp.json", r#"{"mcpServers": {"other": {"command": "x"}}}"#);
    shop.cfdb(&["init", "--agent"]).exits(0).says("updated .claude/settings.json");
    shop.cfdb(&["init", "--agent"]).exits(0).says("kept .mcp.json").says("kept .claude/settings.json");
    let [servers, settings] = [".mcp.json", ".claude/settings.json"]
        .map(|it| serde_json::from_str::<Value>(&shop.read(it)).unwrap());
    assert_eq!(
        servers["mcpServers"],
        json!({ "other": { "command": "x" }, "cfdb": { "command": "cfdb", "args": ["mcp"] } })
    );
    let groups = &settings["hooks"]["PostToolUse"];
    assert_eq!(
        (&settings["model"], &groups[0], &groups[1]["hooks"][0]["command"]),
        (&json!("x"), &own, &json!("cfdb hook"))
    );
}
