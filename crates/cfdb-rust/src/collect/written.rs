//! The items that well-known derives of other crates write, as Rust text.

use crate::model::Def;
use crate::syntax::split::{self, Extent};
use crate::syntax::{Token, attrs, decl, print};

/// The crates that have a derive of some name, and what it writes.
type Known = (&'static str, &'static [&'static str], fn(&Subject<'_>) -> Option<String>);

const KNOWN: &[Known] = &[
    ("AsRefStr", &["strum", "strum_macros"], |it| Some(it.implement("::core::convert::AsRef<str>", ""))),
    ("Associations", &["diesel"], |it| Some(it.implement("::diesel::associations::BelongsTo<_>", ""))),
    ("Builder", &["bon"], |it| it.builder(true)),
    ("Deref", &["derive_more", "derive_deref", "bevy"], |it| it.deref()),
    ("FromRepr", &["strum", "strum_macros"], |it| {
        Some(it.inherent("pub fn from_repr(_: _) -> ::core::option::Option<Self>;"))
    }),
    ("HasQuery", &["diesel"], |it| Some(it.implement("::diesel::Selectable<_>", ""))),
    ("Identifiable", &["diesel"], |it| Some(it.implement("::diesel::associations::HasTable", ""))),
    ("TypedBuilder", &["typed_builder"], |it| it.builder(false)),
];

/// These give a builder, or one of its setters, names or parameters that are not worked out here.
const RESHAPING: &[&str] = &[
    "build_method",
    "field",
    "finish_fn",
    "prefix",
    "skip",
    "start_fn",
    "strip_bool",
    "suffix",
    "transform",
    "with",
];

/// The struct or enum that a derive stands on.
pub(super) struct Subject<'a> {
    pub def: &'a Def,
    pub tokens: &'a [Token],
    pub extent: &'a Extent,
}

/// `is_home` tells whether the derive may be that of a crate.
pub(super) fn items(derive: &str, subject: &Subject<'_>, is_home: impl Fn(&str) -> bool) -> Option<String> {
    let (.., write) =
        KNOWN.iter().find(|(name, homes, _)| *name == derive && homes.iter().any(|it| is_home(it)))?;
    write(subject)
}

impl Subject<'_> {
    fn implement(&self, implemented: &str, items: &str) -> String {
        let (name, generics) = (&self.def.name, self.generics());
        format!("impl{generics} {implemented} for {name}{generics} {{ {items} }}")
    }

    fn inherent(&self, items: &str) -> String {
        format!("impl{0} {1}{0} {{ {items} }}", self.generics(), self.def.name)
    }

    fn generics(&self) -> String {
        format!("<{}>", Vec::from_iter(self.def.signature.generics.iter().map(|it| &*it.name)).join(", "))
    }

    fn deref(&self) -> Option<String> {
        let fields = self.fields();
        let is_marked = |field: &&split::Part| {
            self.settings("deref", field.attrs.clone()).is_some_and(|words| !words.contains(&"ignore"))
        };
        let field = if let [only] = &*fields { only } else { fields.iter().find(is_marked)? };
        let mut words = [self.extent.start..self.extent.head, field.attrs.clone()].into_iter();
        let mut target = print::declaration(&self.tokens[field.ty.clone()]);
        if words.any(|range| self.settings("deref", range).is_some_and(|words| words.contains(&"forward"))) {
            target = format!("<{target} as ::core::ops::Deref>::Target");
        }
        let items = format!("type Target = {target}; fn deref(&self) -> &Self::Target;");
        Some(self.implement("::core::ops::Deref", &items))
    }

    /// With `has_maybe`, an optional field has a second setter.
    fn builder(&self, has_maybe: bool) -> Option<String> {
        let own = self.settings("builder", self.extent.start..self.extent.head).unwrap_or_default();
        if own.iter().any(|word| RESHAPING.contains(word)) || self.def.signature.inputs.is_empty() {
            return None;
        }
        let (name, generics) = (&self.def.name, self.generics());
        let builder = match own.iter().position(|word| *word == "builder_type").map(|at| &own[at + 1..]) {
            Some(["=", builder, ..] | ["(", "name", "=", builder, ..]) => (*builder).to_owned(),
            _ if own.contains(&"name") => return None,
            _ => format!("{name}Builder"),
        };
        let (mut starting, mut finishing, mut setters) = (String::new(), String::new(), String::new());
        for field in self.fields().into_iter().filter(|field| !field.name.is_empty()) {
            let words = self.settings("builder", field.attrs.clone()).unwrap_or_default();
            starting += if words.contains(&"start_fn") { "_: _," } else { "" };
            finishing += if words.contains(&"finish_fn") { "_: _," } else { "" };
            let renamed =
                words.windows(3).find(|it| it[..2] == ["name", "="]).map(|it| it[2].trim_matches('"'));
            let setter =
                renamed.unwrap_or_else(|| self.tokens[field.name.start].text.trim_start_matches('_'));
            let ty = &self.tokens[field.ty];
            let is_option = ty.iter().take_while(|it| !it.is("<")).last().is_some_and(|it| it.is("Option"));
            if !words.iter().any(|word| RESHAPING.contains(word)) {
                setters += &format!("pub fn r#{setter}(self, _: _) -> Self;");
                if has_maybe && (is_option || words.contains(&"default")) {
                    setters += &format!("pub fn maybe_{setter}(self, _: _) -> Self;");
                }
            }
        }
        let start = self.inherent(&format!("pub fn builder({starting}) -> {builder}{generics};"));
        let finish = format!("pub fn build(self, {finishing}) -> {name}{generics};");
        Some(format!(
            "struct {builder}{generics}; {start} impl{generics} {builder}{generics} {{ {setters} {finish} }}"
        ))
    }

    fn fields(&self) -> Vec<split::Part> {
        let open =
            decl::parts_group(self.tokens, self.extent).filter(|_| self.def.kind == decl::DefKind::Struct);
        open.map(|open| split::parts(self.tokens, open)).unwrap_or_default()
    }

    /// The words in the attributes of a name; none if there is no such attribute.
    fn settings(&self, name: &str, range: std::ops::Range<usize>) -> Option<Vec<&str>> {
        let metas =
            Vec::from_iter(attrs::flattened(self.tokens, range).into_iter().filter(|it| it.name() == name));
        let words = metas.iter().flat_map(|meta| meta.arguments()).map(Token::word);
        (!metas.is_empty()).then(|| words.collect())
    }
}
