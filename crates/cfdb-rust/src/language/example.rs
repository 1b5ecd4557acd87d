//! An example for a rule that bans one symbol.

use cfdb_core::schema::ItemKind;

use super::SPEC;

pub(super) fn of_use(qname: &str, kind: Option<ItemKind>) -> Option<Vec<(String, String)>> {
    let segments = Vec::from_iter(qname.split("::"));
    let is_name = |it: &&str| !it.is_empty() && it.chars().all(|c| c.is_alphanumeric() || c == '_');
    let ([root, modules @ .., name], true) = (&segments[..], segments.iter().all(is_name)) else {
        return None;
    };
    let (declaration, used): (String, fn(&str) -> String) = match kind.unwrap_or(ItemKind::Fn) {
        ItemKind::Fn | ItemKind::Method => {
            (format!("pub fn {name}() {{}}"), |path| format!("let _ = {path};"))
        }
        ItemKind::Const | ItemKind::Static => {
            (format!("pub const {name}: u8 = 0;"), |path| format!("let _ = &{path};"))
        }
        ItemKind::Trait => (format!("pub trait {name} {{}}"), |path| format!("let _: &dyn {path};")),
        ItemKind::Macro => (format!("macro_rules! {name} {{ () => {{}}; }}"), |path| format!("{path}!();")),
        _ => (format!("pub struct {name};"), |path| format!("let _: {path};")),
    };
    let mut stand_in = declaration.clone();
    if kind == Some(ItemKind::Macro) {
        stand_in = format!("#[macro_export]\n{declaration}");
    }
    for module in modules.iter().rev() {
        stand_in = if module.starts_with(char::is_uppercase) {
            format!("pub struct {module};\nimpl {module} {{ {stand_in} }}")
        } else {
            format!("pub mod {module} {{\n{stand_in}\n}}")
        };
    }
    let text = format!(
        "pub fn banned() {{\n    {} // cfdb:match\n}}\n\npub fn namesake() {{\n    {declaration}\n    {} // cfdb:no-match\n}}\n",
        used(qname),
        used(name),
    );
    let is_standard = SPEC.prelude == Some(*root) || SPEC.primitives.contains(root);
    let stand_in = (!is_standard).then(|| (format!("deps/{root}.rs"), stand_in + "\n"));
    Some(std::iter::once(("lib.rs".to_owned(), text)).chain(stand_in).collect())
}
