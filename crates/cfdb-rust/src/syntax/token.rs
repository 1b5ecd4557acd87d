use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

pub(crate) type Name = SmolStr;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Token {
    /// Empty for the invisible delimiters around a macro's fragment.
    pub text: SmolStr,
    pub kind: Kind,
    #[serde(skip)]
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Kind {
    Ident,
    /// `r#name`, without its prefix.
    RawIdent,
    /// `$crate`. The text is the key of the unit that it stands for.
    DollarCrate,
    Lifetime,
    Literal,
    /// A run of doc comments, standing as the value in `#[doc = …]`.
    Doc,
    /// One character; `joint` if it forms an operator with the next.
    Punct {
        joint: bool,
    },
    /// The distance to its `Close`, which stays true wherever the group is copied to.
    Open(u32),
    Close,
}

/// Where a token stands in the workspace.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Place {
    /// 0 outside the workspace.
    pub file: u32,
    pub line: u32,
    pub col: u32,
    /// The expansion that copied it from a macro's body; 0 if it stands where it was written.
    pub expansion: u32,
    /// Tells apart the copies that a repetition makes within one expansion.
    pub copy: u32,
    /// A dependency's macro wrote it; the place is then that of the invocation.
    pub is_foreign: bool,
    /// It is in a statement that only tests compile.
    pub is_test: bool,
}

impl Place {
    pub fn start_of(file: u32) -> Self {
        Self { file, line: 1, col: 1, ..Self::default() }
    }
}

impl Token {
    /// Whether it is this keyword, name, punctuation or delimiter.
    pub fn is(&self, text: &str) -> bool {
        self.word() == text
    }

    /// Its text, if that can be a keyword, punctuation or a delimiter.
    pub fn word(&self) -> &str {
        match self.kind {
            Kind::RawIdent | Kind::Doc => "r#",
            Kind::DollarCrate => "crate",
            _ => &self.text,
        }
    }

    pub fn is_ident(&self) -> bool {
        matches!(self.kind, Kind::Ident | Kind::RawIdent | Kind::DollarCrate)
    }

    pub fn is_open(&self) -> bool {
        matches!(self.kind, Kind::Open(_))
    }

    pub fn is_joint(&self) -> bool {
        self.kind == Kind::Punct { joint: true }
    }

    /// A keyword that cannot be, or end, an operand.
    pub fn is_keyword(&self) -> bool {
        self.kind == Kind::Ident
            && matches!(
                self.text.as_str(),
                "as" | "async"
                    | "break"
                    | "const"
                    | "continue"
                    | "dyn"
                    | "else"
                    | "enum"
                    | "extern"
                    | "fn"
                    | "for"
                    | "if"
                    | "impl"
                    | "in"
                    | "let"
                    | "loop"
                    | "match"
                    | "mod"
                    | "move"
                    | "mut"
                    | "pub"
                    | "ref"
                    | "return"
                    | "static"
                    | "struct"
                    | "trait"
                    | "type"
                    | "unsafe"
                    | "use"
                    | "where"
                    | "while"
                    | "yield"
            )
    }

    pub fn ends_operand(&self) -> bool {
        match self.kind {
            Kind::Punct { .. } => self.text == "?",
            Kind::Open(_) | Kind::Lifetime => false,
            _ => !self.is_keyword(),
        }
    }

    /// The value of a string literal.
    pub fn string(&self) -> Option<String> {
        if self.kind != Kind::Literal || !self.text.ends_with(['"', '#']) {
            return None;
        }
        let plain = self.text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        if let Some(plain) = plain.filter(|text| !text.contains('\\')) {
            return Some(plain.to_owned());
        }
        match syn::parse_str(&self.text).ok()? {
            syn::Lit::Str(text) => Some(text.value()),
            syn::Lit::ByteStr(bytes) => Some(String::from_utf8_lossy(&bytes.value()).into_owned()),
            syn::Lit::CStr(text) => Some(text.value().to_string_lossy().into_owned()),
            _ => None,
        }
    }
}

/// Movement over tokens. A position past the end is harmless.
pub(crate) trait Tokens {
    /// The [`Token::word`] at a position.
    fn word(&self, at: usize) -> &str;
    /// The position after the token or group at `at`.
    fn after(&self, at: usize) -> usize;
    /// What stands between the delimiters of the group that opens at `at`.
    fn inside(&self, at: usize) -> &[Token];
    /// How many tokens make up the operator at `at`.
    fn operator_len(&self, at: usize) -> usize;
    /// Whether `::` starts at `at`.
    fn is_path_separator(&self, at: usize) -> bool;
    /// Whether `=>` starts at `at`.
    fn is_fat_arrow(&self, at: usize) -> bool;
    /// The positions of the outermost tokens from `from` on.
    fn trees(&self, from: usize) -> impl Iterator<Item = usize>;
}

impl Tokens for [Token] {
    fn word(&self, at: usize) -> &str {
        self.get(at).map_or("<end>", Token::word)
    }

    fn after(&self, at: usize) -> usize {
        match self.get(at).map(|token| token.kind) {
            Some(Kind::Open(distance)) => at + distance as usize + 1,
            _ => at + 1,
        }
    }

    fn inside(&self, at: usize) -> &[Token] {
        self.get(at + 1..self.after(at) - 1).unwrap_or_default()
    }

    fn operator_len(&self, at: usize) -> usize {
        let is_joint = |at: usize| self.get(at).is_some_and(Token::is_joint) && at + 1 < self.len();
        if !is_joint(at) {
            return 1;
        }
        let three = (self.word(at), self.word(at + 1), self.word(at + 2));
        let is_triple = matches!(three, (".", ".", "." | "=") | ("<", "<", "=") | (">", ">", "="));
        2 + usize::from(is_triple && is_joint(at + 1))
    }

    fn is_path_separator(&self, at: usize) -> bool {
        self.word(at) == ":" && self[at].is_joint() && self.word(at + 1) == ":"
    }

    fn is_fat_arrow(&self, at: usize) -> bool {
        self.word(at) == "=" && self[at].is_joint() && self.word(at + 1) == ">"
    }

    fn trees(&self, from: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(from), |&at| Some(self.after(at))).take_while(|&at| at < self.len())
    }
}
