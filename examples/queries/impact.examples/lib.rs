pub struct Money(pub u32); // cfdb:match(context)
pub struct Order { pub total: Money } // cfdb:match(context, similar-items)
pub struct Card; // cfdb:no-match

pub trait Pay { // cfdb:match(context)
    fn charge(&self, order: &Order); // cfdb:match(blast-radius, rename-sites)
}

impl Pay for Card {
    fn charge(&self, _: &Order) {} // cfdb:match(call-path, rename-sites)
}

pub fn settle_order(pay: &dyn Pay, order: &Order) { // cfdb:match(blast-radius, search, similar-items)
    pay.charge(order); // cfdb:match(call-path, rename-sites)
}

pub fn checkout(pay: &dyn Pay, order: &Order) { // cfdb:match(blast-radius, context)
    settle_order(pay, order); // cfdb:match(call-path)
}

pub struct Battery;

impl Battery {
    pub fn charge(&self) {} // cfdb:no-match
    pub fn fill(&self) {
        self.charge(); // cfdb:no-match
    }
}
