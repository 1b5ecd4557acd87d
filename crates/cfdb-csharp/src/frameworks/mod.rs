//! Entry points, requests and tables, from the declarations and calls of the libraries that make them.
//!
//! The binder shows each declaration and call here. A call counts because of the type that declares its callee.

mod controllers;
mod endpoints;
mod routing;
mod starts;
mod tables;

pub(crate) use self::endpoints::takes_handler;
pub(crate) use self::routing::Routing;
pub(crate) use self::starts::ALL_TESTS;
pub(crate) use self::tables::Tables;
use crate::bind::{Binder, CallView, Found, Value};
use crate::outline::{Flag, TypeDecl};

impl<'a> Binder<'a> {
    /// The host is the type's item.
    pub(crate) fn note_type(&mut self, decl: &'a TypeDecl) {
        if !decl.flags.any(&[Flag::Abstract, Flag::Static]) {
            self.note_controller(decl);
            self.note_inherited_tests(decl);
        }
    }

    /// The host is the method's item.
    pub(crate) fn note_method(&mut self, found: &Found<'a>, owner: &'a TypeDecl) {
        self.note_method_start(found, owner);
        self.guard_handler(&found.member.attributes);
        self.note_data_member(found);
    }

    pub(crate) fn follow_call(&mut self, call: &CallView<'_, 'a>, result: &mut Value) {
        self.follow_routers(call, result);
        self.note_request(call);
        self.follow_query(call, result);
    }
}
