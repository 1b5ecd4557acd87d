//! Macro calls in a type's place.

use super::{Env, Types};
use crate::macros;
use crate::model::DefKind;
use crate::syntax::signature::{Lower, Path, Type};
use crate::syntax::{Tokens, bridge};

const BUDGET: usize = 20_000;

impl Types<'_> {
    /// The type that the call whose input opens at `open` in the owner's own tokens stands for.
    /// Only a call that the workspace wrote can be expanded, and none that is nested in its output.
    pub(super) fn expand_type(&mut self, env: Env, path: &Path, open: u32) -> Option<Type> {
        let is_variant = self.world.def(env.owner).kind == DefKind::Variant;
        let written_in = if is_variant { self.world.parent(env.owner) } else { env.owner };
        let (mut tokens, mut open) = (self.world.def(written_in).source.as_ref()?.own(), open as usize);
        let (mut path, mut budget) = (path.clone(), BUDGET);
        while budget > 0 {
            let name = tokens
                .get(open.checked_sub(2)?)
                .filter(|name| name.text == path.name() && tokens.word(open - 1) == "!")?;
            let def = *self.resolver.macro_call(env.module, env.owner, &path, name.place).first()?;
            let stamp = self.world.stamp(def, name.place);
            tokens = macros::expand(
                &self.world.def(def).signature.rules,
                tokens.inside(open),
                &stamp,
                &mut budget,
            )
            .ok()?
            .0;
            match Lower(&tokens).ty(&bridge::parse(&tokens, 0..tokens.len()).ok()?) {
                Type::Macro { path: inner, input } => (path, open) = (inner, input as usize),
                ty => {
                    return (!tokens.windows(2).any(|pair| pair[0].is("!") && pair[1].is_open()))
                        .then_some(ty);
                }
            }
        }
        None
    }
}
