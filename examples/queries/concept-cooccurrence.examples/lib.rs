/// cfdb:concept(Expiry)
fn expire_later() {}

/// cfdb:concept(Audit)
fn write_audit() {}

fn record() {
    write_audit();
}

/// cfdb:concept(Override)
pub fn override_limit() { // cfdb:no-match
    expire_later();
    record();
}

/// cfdb:concept(Override)
pub fn override_breaker() { // cfdb:match
    record();
}
