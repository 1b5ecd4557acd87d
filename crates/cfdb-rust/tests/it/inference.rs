use crate::support::check_calls;

#[test]
fn receivers() {
    check_calls(
        r#"
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
#[derive(Clone, Default)]
struct A { next: Option<Box<A>>, all: Vec<A> }
impl A { fn go(&self) {} fn make() -> Result<Self, ()> { Ok(Self::default()) } async fn later(&self) -> A { self.clone() } }
struct Guard<T>(T);
impl<T> std::ops::Deref for Guard<T> { type Target = T; fn deref(&self) -> &T { &self.0 } }
enum E { One(A), Two { a: A } }
async fn f(a: &A, e: &E, shared: Arc<Mutex<Guard<A>>>, map: HashMap<u8, A>) -> Result<(), ()> {
    A::make()?.go(); // calls app::A::make, app::A::go
    a.later().await.go(); // calls app::A::later, app::A::go
    a.clone().all[0].go(); // calls app::<A as Clone>::clone, app::A::go
    shared.lock().unwrap().go(); // calls std::sync::Mutex::lock, std::result::Result::unwrap, app::A::go
    if let Some(next) = &a.next { next.go() } // calls app::A::go
    match e { E::One(a) | E::Two { a } => a.go() } // calls app::A::go
    for (_, value) in &map { value.go() } // calls app::A::go
    let copies: Vec<_> = a.all.iter().cloned().enumerate().filter(|_| true).map(|(_, a)| a).collect();
    copies.last().map(|a| a.go()); // calls slice::last, std::option::Option::map, app::A::go
    let mut later = Vec::new();
    later.push(A::make());
    let [Ok(first), ..] = &later[..] else { return Err(()) };
    first.go(); // calls app::A::go
    let numbers = BTreeSet::from_iter([1u64]);
    numbers.first().unwrap_or(&0).to_string().len(); // calls std::collections::BTreeSet::first, std::option::Option::unwrap_or, std::string::ToString::to_string, std::string::String::len
    std::cell::Cell::new(true).get(); // calls std::cell::Cell::new, std::cell::Cell::get
    unknown().go(); // calls ?
    Ok(())
}
"#,
    );
}

#[test]
fn traits_bind_to_the_impl_where_it_is_known() {
    check_calls(
        r#"
trait Shape { type Unit: Named; fn area(&self) -> Self::Unit; fn twice(&self) { self.area(); } } // calls app::Shape::area
trait Named { fn name(&self) {} }
trait Any { fn any(&self) {} fn all(&self); }
impl<T: Shape> Any for T { fn all(&self) {} }
struct Square; struct Cm;
impl Named for Cm { fn name(&self) {} }
impl Shape for Square { type Unit = Cm; fn area(&self) -> Cm { Cm } }
impl From<u8> for Cm { fn from(_: u8) -> Self { Cm } }
impl From<&str> for Cm { fn from(_: &str) -> Self { Cm } }
impl Default for Cm { fn default() -> Self { Cm } }
impl std::ops::Add for Cm { type Output = Square; fn add(self, _: Cm) -> Square { Square } }
mod hidden { pub trait Other { fn twice(&self) {} } impl Other for super::Square {} }
fn f<S: Shape>(s: S, d: &dyn Shape<Unit = Cm>, i: impl Iterator<Item = Cm>, make: impl Fn() -> Cm) {
    Square.area().name(); // calls app::<Square as Shape>::area, app::<Cm as Named>::name
    Square.twice(); // calls app::Shape::twice
    s.area().name(); // calls app::Shape::area, app::Named::name
    d.area().name(); // calls app::Shape::area, app::<Cm as Named>::name
    Square.any(); Square.all(); // calls app::Any::any, app::<T as Any>::all
    <Square as Shape>::area(&Square); Shape::area(&Square); // calls app::<Square as Shape>::area
    Cm::from(""); // calls app::<Cm as From<&str>>::from
    let _: Cm = Default::default(); // calls app::<Cm as Default>::default
    (Cm + Cm).area(); // calls app::<Square as Shape>::area
    i.for_each(|cm| cm.name()); // calls std::iter::Iterator::for_each, app::<Cm as Named>::name
    make().name(); // calls *, app::<Cm as Named>::name
}
"#,
    );
}

#[test]
fn types_flow_through_dependencies() {
    check_calls(
        r#"
use dep::Ext as _;
struct A; impl A { fn go(&self) {} }
fn f(pool: dep::Pool<A>) {
    pool.get().unwrap().go(); // calls dep::Pool::get, std::result::Result::unwrap, app::A::go
    pool.with(|a| a.go()); // calls dep::Pool::with, app::A::go
    pool.boxed().go(); // calls dep::Ext::boxed, app::A::go
    dep::Flags::empty(); // calls dep::Flags::empty
}
//- dep:
pub type Result<T, E = ()> = std::result::Result<T, E>;
pub struct Pool<T>(T);
macro_rules! getter { ($name:ident) => { pub fn $name(&self) -> Result<&T> { Ok(&self.0) } } }
impl<T> Pool<T> { getter!(get); pub fn with<F>(&self, f: F) where F: FnOnce(&T) { f(&self.0) } }
pub trait Ext { type Inner; fn boxed(self) -> Box<Self::Inner>; }
impl<T> Ext for Pool<T> { type Inner = T; fn boxed(self) -> Box<T> { Box::new(self.0) } }
pub struct Flags;
macro_rules! flags { ($name:ident) => { impl $name { pub fn empty() {} } } }
const _: () = { flags! { Flags } };
"#,
    );
}
