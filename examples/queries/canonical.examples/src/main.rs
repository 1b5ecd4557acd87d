struct Ledger(Vec<u64>);

impl Ledger {
    fn append(&mut self, entry: u64) {
        self.0.push(entry);
    }

    fn append_idempotent(&mut self, entry: u64) { // cfdb:match(find-canonical)
        fn write(ledger: &mut Ledger, entry: u64) {
            ledger.append(entry); // cfdb:no-match
        }
        if !self.0.contains(&entry) {
            write(self, entry);
        }
    }
}

fn record_fee(ledger: &mut Ledger) {
    ledger.append_idempotent(1); // cfdb:match(canonical-bypass)
}

fn record_trade(ledger: &mut Ledger) {
    ledger.append(2); // cfdb:match(canonical-bypass, list-bypasses)
}

fn record_rebate(ledger: &mut Ledger) {
    ledger.append(3); // cfdb:match(canonical-bypass, list-bypasses)
}

/// cfdb:canonical(Rounding)
fn round_to_cents(amount: u64) -> u64 { // cfdb:match(canonical-bypass)
    amount / 100 * 100
}

fn main() {
    let mut ledger = Ledger(Vec::new());
    record_fee(&mut ledger);
    record_trade(&mut ledger);
    ledger.0.append(&mut Vec::new()); // cfdb:no-match
}
