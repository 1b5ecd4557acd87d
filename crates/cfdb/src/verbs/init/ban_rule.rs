//! Writes bans as the text of a rule.

use cfdb_core::language::{Ban, Banned};

const CALL: &str = "(used:CallSite)-[:CALLS]->(target:Item)";
/// For the method of a trait, whose calls may be bound to an implementation.
const DISPATCH: &str = "(used:CallSite)-[:CALLS]->(:Item)<-[:DISPATCHES_TO*0..1]-(target:Item)";
const MENTION: &str = "(used:Reference|Import)-[:REFERS_TO]->(target:Item)";
const USE: &str = "(used:CallSite|Reference)-[:CALLS|REFERS_TO]->(target:Item)";

/// A pattern that binds `used`, with a condition that all its bans share and the expression that names a finding.
#[derive(Clone, Copy, PartialEq)]
struct Form {
    pattern: &'static str,
    shared: &'static str,
    name: &'static str,
}

/// The bans that one `MATCH` finds.
struct Part<'a> {
    form: Form,
    scope: &'a Ban,
    /// The condition and the reason of each.
    entries: Vec<(String, &'a str)>,
}

/// `of_traits` are the qnames among the bans that are methods of traits or interfaces.
pub(super) fn text(summary: &str, bans: &[Ban], of_traits: &[String]) -> String {
    let mut parts = Vec::<Part<'_>>::new();
    for ban in bans {
        for (form, condition) in conditions(&ban.target, of_traits) {
            let is_alike = |part: &&mut Part<'_>| {
                let Ban { files, except, lints, .. } = part.scope;
                part.form == form && (files, except, lints) == (&ban.files, &ban.except, &ban.lints)
            };
            match parts.iter_mut().find(is_alike) {
                Some(part) => part.entries.push((condition, &ban.reason)),
                None => parts.push(Part { form, scope: ban, entries: vec![(condition, &ban.reason)] }),
            }
        }
    }
    let mut header = format!("// {}\n", summary.replace(char::is_control, " "));
    if let Some(lint) = bans.iter().find_map(|ban| ban.lints.first()) {
        header +=
            &format!("//\n// Where `{lint}` is turned off by a comment or an attribute, this rule is too.\n");
    }
    if bans.iter().all(|ban| ban.is_warning) {
        header += "// severity: warning\n";
    }
    let parts = Vec::from_iter(parts.iter().map(Part::text)).join("UNION\n");
    format!(
        "{header}// message: `{{name}}` is banned{{reason}}\n// key: name, file\n{parts}ORDER BY file, line, col\n"
    )
}

impl Part<'_> {
    fn text(&self) -> String {
        let (Form { pattern, shared, name }, Ban { files, except, lints, .. }) = (self.form, self.scope);
        let any = Vec::from_iter(self.entries.iter().map(|(condition, _)| condition.as_str()));
        let mut all = vec![format!("({})", any.join("\n    OR "))];
        all.extend((!shared.is_empty()).then(|| shared.to_owned()));
        all.extend((!files.is_empty()).then(|| format!("used.file =~ {}", quoted(files))));
        all.extend((!except.is_empty()).then(|| format!("NOT used.file =~ {}", quoted(except))));
        all.extend((!lints.is_empty()).then(|| {
            format!(
                "NOT EXISTS {{ MATCH (off:Allowance) WHERE off.file = used.file AND off.line <= used.line AND used.line <= off.end_line\n    AND list_has_any(off.names, {}) }}",
                list(lints.iter().map(String::as_str).chain(["*"]))
            )
        }));
        let reasons = self.entries.iter().filter(|(_, reason)| !reason.is_empty());
        let reasons = reasons
            .map(|(when, reason)| format!("\n    WHEN {when} THEN {}", quoted(&format!(": {reason}"))));
        let reasons: String = reasons.collect();
        let reason =
            if reasons.is_empty() { "''".to_owned() } else { format!("CASE{reasons}\n    ELSE '' END") };
        format!(
            "MATCH {pattern}\nWHERE {}\nRETURN DISTINCT {name} AS name, {reason} AS reason,\n  used.file AS file, used.line AS line, used.col AS col\n",
            all.join("\n  AND ")
        )
    }
}

fn conditions(target: &Banned, of_traits: &[String]) -> Vec<(Form, String)> {
    let of_item = |pattern, shared| Form { pattern, shared, name: "target.qname" };
    let of_site = |name| Form { pattern: "(used:CallSite)", shared: "", name };
    let is = |attribute: &str, value: &str| format!("{attribute} = {}", quoted(value));
    match target {
        Banned::Call(qname) => {
            let pattern = if of_traits.contains(qname) { DISPATCH } else { CALL };
            vec![(of_item(pattern, "used.kind <> 'implicit'"), is("target.qname", qname))]
        }
        Banned::Type(qname) => vec![(of_item(MENTION, ""), is("target.qname", qname))],
        Banned::Symbol(qname) => vec![(of_item(USE, ""), is("target.qname", qname))],
        Banned::Global(qname) => {
            let is_bare = "coalesce(used.callee_path, used.name) = target.name AND coalesce(used.context, '') <> 'property_access'";
            vec![(of_item(USE, is_bare), is("target.qname", qname))]
        }
        Banned::Module(qname) => {
            let own = Form {
                pattern: "(used:Import)-[:IMPORTED_FROM]->(module:Module)",
                shared: "",
                name: "module.qname",
            };
            let outside = "NOT EXISTS { MATCH (used)-[:IMPORTED_FROM]->(:Module) }";
            let written =
                format!("(used.path =~ {0} OR (used.path + '.' + used.name) =~ {0})", quoted(qname));
            vec![
                (own, format!("module.qname =~ {}", quoted(qname))),
                (Form { pattern: "(used:Import)", shared: outside, name: "used.path" }, written),
            ]
        }
        Banned::Spelt(path) => vec![(of_site("used.callee_path"), is("used.callee_path", path))],
        Banned::Member(name) => {
            let shared = "used.context IN ['property_access', 'destructuring']";
            let call = Form {
                shared: "(used.kind = 'method' OR used.callee_path <> used.callee_name)",
                ..of_site("used.callee_name")
            };
            vec![
                (call, is("used.callee_name", name)),
                (Form { pattern: "(used:Reference)", shared, name: "used.name" }, is("used.name", name)),
            ]
        }
        Banned::Import { path, names } => vec![import(path, "", names, "")],
        Banned::SomeImports { path, except, names, allows_types } => {
            let (form, condition) =
                import(path, except, names, if *allows_types { " AND NOT used.is_type_only" } else { "" });
            vec![(Form { shared: "NOT used.kind IN ['dynamic', 'require']", ..form }, condition)]
        }
    }
}

fn import(path: &str, except: &str, names: &[String], more: &str) -> (Form, String) {
    let mut condition = format!("used.path =~ {}{more}", quoted(path));
    if !except.is_empty() {
        condition += &format!(" AND NOT used.path =~ {}", quoted(except));
    }
    if !names.is_empty() {
        let names = list(names.iter().map(String::as_str));
        condition += &format!(" AND (used.name IN {names} OR used.kind IN ['namespace', 'glob'])");
    }
    (Form { pattern: "(used:Import)", shared: "", name: "used.path" }, condition)
}

fn list<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    format!("[{}]", Vec::from_iter(texts.map(quoted)).join(", "))
}

/// As a Cypher string, on one line.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'").replace(char::is_control, " "))
}
