// A homonym: billing means something else by it.
pub enum Status { // cfdb:match
    Draft,
    Paid,
    Overdue,
}

// A shared kernel: both contexts define it alike.
pub struct Currency(pub String); // cfdb:match

pub struct Invoice(pub u64); // cfdb:no-match
