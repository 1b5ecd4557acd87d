//! Which of a handler's parameters come from outside.

use cfdb_core::Id;

use crate::emit::Emitter;
use crate::model::{DefId, DefKind};
use crate::types::Ty;

/// The program hands these to its own handlers.
const CONTEXT: &[&str] = &[
    "State",
    "Extension",
    "Data",
    "ThinData",
    "ReqData",
    "RequestContext",
    "Peer",
    "CancellationToken",
    "WebSocketUpgrade",
];
/// These decode the request into their type argument.
const DECODERS: &[&str] = &["Json", "Query", "Path", "Form", "MultipartForm", "Parameters"];

/// A handler's parameters, and the fields of the structs that they are decoded into.
pub(super) fn of(emitter: &mut Emitter<'_>, handler: DefId) -> Vec<Id> {
    let (world, mut inputs) = (emitter.world, Vec::new());
    let signature = &world.def(handler).signature;
    let params =
        emitter.param_ids(handler).into_iter().zip(&signature.inputs).skip(usize::from(signature.has_self));
    for (param, input) in params {
        let env = emitter.types.env(handler);
        let text = emitter.types.describe(env, &input.ty).text;
        if !CONTEXT.contains(&text.split('<').next().unwrap_or_default()) {
            inputs.push(param);
            let ty = emitter.types.lower(env, &input.ty);
            let Some(record) = decoded(emitter, &ty, false) else { continue };
            inputs.extend(
                (0..world.def(record).signature.inputs.len())
                    .filter_map(|field| emitter.field_id(record, field)),
            );
        }
    }
    inputs
}

/// The workspace's struct inside a decoder, seen through `Option`, `Result` and other wrappers.
fn decoded(emitter: &Emitter<'_>, ty: &Ty, is_inside: bool) -> Option<DefId> {
    let Ty::App(head, arguments) = ty else { return None };
    let def = emitter.world.def(*head);
    let is_decoder = DECODERS.contains(&&*def.name);
    if is_inside && !is_decoder && def.kind == DefKind::Struct && emitter.world.is_member(*head) {
        return Some(*head);
    }
    decoded(emitter, arguments.first()?, is_inside || is_decoder)
}
