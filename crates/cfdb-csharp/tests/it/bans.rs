//! The lists of BannedApiAnalyzers.

use cfdb_core::language::Language;
use cfdb_csharp::CSharp;

#[test]
fn lists_are_found_above_projects_and_where_they_are_named() {
    let read = |path: &str| {
        let text = match path {
            "BannedSymbols.txt" => {
                "\u{feff}P:System.DateTime.Now;Take a clock\r\n// a comment\r\nM:System.Console.Write(System.String)"
            }
            "A/A.csproj" => {
                r#"<Project><AdditionalFiles Include="..\lists\BannedSymbols.Net.txt" /></Project>"#
            }
            "A/BannedSymbols.txt" => "T:System.Collections.Generic.List`1",
            "lists/BannedSymbols.Net.txt" => "M:System.Net.Http.HttpClient.#ctor",
            _ => return None,
        };
        Some(text.to_owned())
    };
    let bans = CSharp.bans(&["A/A.csproj".to_owned()], &read);
    let found =
        Vec::from_iter(bans.found.iter().map(|ban| format!("{:?} {}{}", ban.target, ban.files, ban.reason)));
    let expected = [
        r#"Symbol("System.Collections.Generic.List") A/.*"#,
        r#"Symbol("System.DateTime.Now") Take a clock"#,
        r#"Call("System.Net.Http.HttpClient") "#,
    ];
    assert_eq!((found, bans.skipped.len()), (expected.map(str::to_owned).to_vec(), 1));
}
