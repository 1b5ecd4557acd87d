//! Spots, while a dependency is lexed, the groups whose inside no other crate can see: the bodies of
//! functions and the tables in constants. They make up most of its tokens.

use super::{Kind, Token, Tokens};

#[derive(Default)]
pub(super) struct Bodies {
    /// How many groups are open around the last token.
    depth: usize,
    /// The depth of the outermost open group that may be a macro's input or rules, which stay whole.
    verbatim: Option<usize>,
    /// The item whose head is being read.
    head: Option<Head>,
}

#[derive(Clone, Copy, PartialEq)]
enum Head {
    Function,
    Value,
    /// A `macro` item, whose rules follow no `!`.
    Macro,
}

impl Bodies {
    /// Takes the tokens so far, each time that one is added. Says whether the last one opens a body.
    pub fn opens_body(&mut self, tokens: &[Token]) -> bool {
        let Some(last) = tokens.last() else { return false };
        let before =
            |distance: usize| tokens.len().checked_sub(distance + 1).map_or("", |at| tokens.word(at));
        match last.kind {
            Kind::Close => {
                self.verbatim.take_if(|depth| *depth == self.depth);
                self.depth = self.depth.saturating_sub(1);
            }
            Kind::Open(_) if self.verbatim.is_some() => self.depth += 1,
            _ if self.verbatim.is_some() => {}
            Kind::Open(_) => {
                self.depth += 1;
                let is_brace = last.is("{");
                let head = if is_brace { self.head.take() } else { self.head };
                if !is_brace || before(1) == "!" || before(2) == "!" || head == Some(Head::Macro) {
                    self.verbatim = Some(self.depth);
                } else if head == Some(Head::Function) {
                    return true;
                }
                return head == Some(Head::Value)
                    && (before(1) == "=" || (before(2), before(1)) == ("=", "&"));
            }
            Kind::Ident if !last.is_keyword() && !last.is("_") => match before(1) {
                "fn" => self.head = Some(Head::Function),
                "macro" => self.head = Some(Head::Macro),
                "static" => self.head = self.head.or(Some(Head::Value)),
                // Not a const parameter, nor a pointer's type.
                "const" if !matches!(before(2), "<" | "," | "*" | "]") => {
                    self.head = self.head.or(Some(Head::Value));
                }
                _ => {}
            },
            Kind::Punct { .. } if last.is(";") => self.head = None,
            _ => {}
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::lexer::{lex, lex_interface};

    #[test]
    fn only_bodies_and_tables_are_left_out() {
        let cases = [
            "fn f<const N: usize>(a: [u8; N]) -> u8 where u8: Copy, {«let s = \"}\"; { ('}', [s]) } // }\n»} struct S { a: u8 }",
            "trait T { fn f(); fn g() {«h()»} type A; } impl T for u8 { const C: S = S { a: 1 }; fn f() {«1»} }",
            "static T: &[u8] = &[«1, 2»]; const U: [u8; 2] = [«1; 2»]; const P: *const u8 = {«p()»};",
            "#[cfg(a)] static T: [u8; 2] = [«1, b']', r#\"]\"#, 0x1F»]; fn f<'a>() {«'a: { br\"\\\"; é/1 }»}",
            "type A<const N: usize> = [u8; N]; type F = fn(u8); enum E { A }",
            "const _: () = { impl T for u8 { fn f() {«1»} } };",
            "fn never() -> ! { loop {} } impl S { fn f() {«1»} }",
            "m! { fn f() { 1 } } m!(fn f() { 1 }); macro_rules! m { () => { fn f() { $x } } } fn g() {«1»}",
            "macro m($x:expr) { fn f() { $x } } mod inner { pub const fn f() {«1»} }",
        ];
        for case in cases {
            let kept: String = case.split(['«', '»']).step_by(2).collect();
            let lexed = [lex_interface(&case.replace(['«', '»'], ""), 2021), lex(&kept, 0, 2021)];
            let [found, wanted] = lexed.map(|lexed| {
                assert!(lexed.error.is_none(), "{case}");
                Vec::from_iter(lexed.tokens.into_iter().map(|token| (token.text, token.kind)))
            });
            assert_eq!(found, wanted, "{case}");
        }
    }
}
