pub fn daily() -> u32 {
    domain_risk::limits::ceiling() // cfdb:no-match
}

pub fn weekly() -> u32 {
    domain_risk::limits::ceiling() // cfdb:match(raid-hidden-callers)
}
