pub const TOTALS: &str = "SELECT o.total FROM orders o JOIN users u ON u.id = o.user_id"; // cfdb:match(column-reads)
pub const NAMES: &str = "SELECT name FROM orders"; // cfdb:no-match

pub fn refund() -> [&'static str; 3] {
    [
        "UPDATE orders SET total = 0", // cfdb:match(column-writes)
        "DELETE FROM orders WHERE total = 0", // cfdb:match
        "UPDATE invoices SET total = 0", // cfdb:no-match
    ]
}

/// @reads_from orders.total
pub fn report() {} // cfdb:match(column-reads)
