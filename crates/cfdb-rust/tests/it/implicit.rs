use cfdb_core::{EdgeLabel as E, Label};

use crate::support::{check_marked, targets};

/// A line's implicit calls follow `// implicit`. An unbound one is `?`, what it seeks, and its receiver's type.
#[track_caller]
fn check_implicit(fixture: &str) {
    check_marked(fixture, "implicit", |facts, site| {
        match (site.label, site.str("kind"), site.str("unbound")) {
            (Label::CALL_SITE, "implicit", "") => {
                targets(facts, site, E::CALLS).iter().map(|qname| qname.replace("app::", "")).collect()
            }
            (Label::CALL_SITE, "implicit", _) => {
                vec![format!("? {} {}", site.str("sought"), site.str("receiver_type")).trim_end().to_owned()]
            }
            _ => Vec::new(),
        }
    });
}

#[test]
fn operators_and_indexing() {
    check_implicit(
        r#"
use std::ops::*;
#[derive(Clone, Copy, PartialEq, PartialOrd)] struct M(u8);
impl Add for M { type Output = M; fn add(self, _: M) -> M { self } }
impl Mul<M> for u32 { type Output = M; fn mul(self, m: M) -> M { m } }
impl SubAssign<u8> for M { fn sub_assign(&mut self, _: u8) {} }
impl Neg for M { type Output = M; fn neg(self) -> M { self } }
impl Deref for M { type Target = u8; fn deref(&self) -> &u8 { &self.0 } }
struct Grid;
impl Index<u8> for Grid { type Output = String; fn index(&self, _: u8) -> &String { todo!() } }
impl IndexMut<u8> for Grid { fn index_mut(&mut self, _: u8) -> &mut String { todo!() } }
fn f<T: Add>(mut m: M, grid: &mut Grid, list: Vec<M>, text: String, t: T, x: gone::X, n: u8) {
    m + m; // implicit <M as Add>::add
    2 * m; // implicit <u32 as Mul<M>>::mul
    m -= 1; // implicit <M as SubAssign<u8>>::sub_assign
    -m; *m; // implicit <M as Neg>::neg; <M as Deref>::deref
    &m != &m; // implicit <M as PartialEq>::eq
    m >= m; // implicit <M as PartialOrd>::partial_cmp
    assert_eq!(m, m); // implicit <M as PartialEq>::eq
    Some(m) == None; // implicit <M as PartialEq>::eq; std::cmp::PartialEq::eq
    grid[0].len(); // implicit <Grid as Index<u8>>::index
    grid[0] = text; grid[1].clear(); // implicit <Grid as IndexMut<u8>>::index_mut
    list[3]; text + "!"; // implicit std::ops::Index::index; std::ops::Add::add
    n + 1; [n][0]; *&n; !true; "a" == "b"; *Box::new(m); // implicit
    x.a + m; // implicit ? std::ops::Add::add
    x.a + n; x.a / m; x.a == n; // implicit
    t + t; // implicit std::ops::Add::add; ? std::ops::Add::add
}
"#,
    );
}

#[test]
fn conversions_and_loops() {
    check_implicit(
        r#"
struct Raw; struct Safe; struct Count;
impl From<Raw> for Safe { fn from(_: Raw) -> Self { Safe } }
impl TryFrom<u8> for Raw { type Error = (); fn try_from(_: u8) -> Result<Raw, ()> { Ok(Raw) } }
impl std::str::FromStr for Raw { type Err = Safe; fn from_str(_: &str) -> Result<Raw, Safe> { Ok(Raw) } }
impl Iterator for Count { type Item = u8; fn next(&mut self) -> Option<u8> { None } }
impl IntoIterator for &Safe { type Item = u8; type IntoIter = Count; fn into_iter(self) -> Count { Count } }
fn f(result: Result<u8, Raw>, x: gone::X, any: impl Into<Safe>) -> Result<Safe, Safe> {
    result?; // implicit <Safe as From<Raw>>::from
    let _: Safe = Raw.into(); // implicit <Safe as From<Raw>>::from
    let _: Result<u8, Safe> = result.map_err(Into::into); // implicit <Safe as From<Raw>>::from
    let _: Result<Raw, ()> = 1u8.try_into(); // implicit <Raw as TryFrom<u8>>::try_from
    let _: Raw = "a".parse()?; // implicit <Raw as FromStr>::from_str
    Safe::from(Raw); "1".parse::<u8>(); let _: u16 = 1u8.into(); // implicit
    for _ in &Safe {} // implicit <&Safe as IntoIterator>::into_iter; <Count as Iterator>::next
    for _ in Count.skip(1) {} // implicit <Count as Iterator>::next
    for _ in 0..3 {} // implicit
    x.load()?; // implicit ? std::convert::From::from Safe
    let _: String = x.name.into(); // implicit
    let _: Safe = any.into(); // implicit ? std::convert::From::from Safe
    Ok(x.raw.into()) // implicit ? std::convert::From::from Safe
}
"#,
    );
}

#[test]
fn formatting_goes_by_the_trait_in_the_placeholder() {
    check_implicit(
        r#"
use std::fmt::*;
#[derive(Debug)] struct Card;
impl Display for Card { fn fmt(&self, _: &mut Formatter) -> Result { Ok(()) } }
impl LowerHex for Card { fn fmt(&self, _: &mut Formatter) -> Result { Ok(()) } }
#[derive(gone::Error)] enum Fault {
    #[error("bad {0} {1:?}")] Bad(Card, u8), // implicit <Card as Display>::fmt
}
fn f(card: &Card, out: &mut String, x: gone::X, n: usize) {
    format!("{card}"); card.to_string(); // implicit <Card as Display>::fmt
    println!("{n} {:#?}", vec![card]); // implicit <Card as Debug>::fmt
    write!(out, "{1:.*} {c:>n$x}", n, n, c = &card); // implicit <Card as LowerHex>::fmt
    panic!(concat!("{}", "{:?}"), n, card); // implicit <Card as Debug>::fmt
    assert!("{card}".is_empty(), "{{card}} \u{7b} {:p}", &n); // implicit
    dep::note!(3; "{}", card); // implicit <Card as Display>::fmt
    gone::warn!(n, "{:?}", card); // implicit <Card as Debug>::fmt
    gone::warn!(key = %card, "{card:x}"); // implicit <Card as Display>::fmt; <Card as LowerHex>::fmt
    format!("{} {:o}", x.a, x.b); // implicit ? std::fmt::Display::fmt
}
//- dep:
#[macro_export] macro_rules! note { ($n:expr; $($t:tt)*) => { format_args!($($t)*) } }
"#,
    );
}
