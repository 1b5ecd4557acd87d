// A homonym: billing means something else by it.
// cfdb:match
pub enum Status {
    Draft,
    Paid,
    Overdue,
}

// A shared kernel: both contexts define it alike.
// cfdb:match
pub struct Currency(pub String);

pub struct Invoice(pub u64); // cfdb:no-match
