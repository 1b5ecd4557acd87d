/// cfdb:concept(Expiry)
fn expire_later() {}

/// cfdb:concept(Audit)
fn write_audit() {}

fn record() {
    write_audit();
}

/// cfdb:concept(Override)
// cfdb:no-match
pub fn override_limit() {
    expire_later();
    record();
}

/// cfdb:concept(Override)
// cfdb:match
pub fn override_breaker() {
    record();
}
