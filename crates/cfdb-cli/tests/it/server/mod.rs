//! `cfdb serve` and `cfdb mcp`, through real sockets and pipes.

mod clients;
mod freshness;
mod guards;
mod limits;
mod mcp;
mod outside;
mod verbs;

use crate::support::Workspace;

/// Has a row for each example in the guides, and one call that the `clock` rule bans.
const SOURCE: &str = "\
pub struct Money(pub u64);
pub struct Order { pub total: Money }
pub trait Gateway { fn charge(&self, amount: &Money); }
pub struct Card;
impl Gateway for Card {
    fn charge(&self, _amount: &Money) { stamp(); }
}
/// <img src=x onerror=\"document.title = 'broken'\">
pub fn pay(order: &Order, gateway: &dyn Gateway) { gateway.charge(&order.total); }
pub fn checkout(order: &Order) { pay(order, &Card); }
pub fn retry(order: &Order) { pay(order, &Card); }
pub fn stamp() { chrono::Utc::now(); }
#[cfg(test)]
mod tests {
    #[test]
    fn stamps() { super::stamp(); }
}
";

const FUNCTIONS: &str = "MATCH (f:Item {kind: 'Fn', is_extern: false}) RETURN f.name AS name ORDER BY name";

/// Takes no memory to speak of, and hours.
const ENDLESS: &str = "UNWIND range(1, 20000) AS a UNWIND range(1, 20000) AS b UNWIND range(1, 20000) AS c \
    RETURN sum((a + b + c) % 7)";

fn shop() -> Workspace {
    let workspace = Workspace::shop(SOURCE);
    workspace.commit();
    workspace
}
