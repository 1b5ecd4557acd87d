pub struct OffsetDateTime;

impl OffsetDateTime {
    pub fn now_utc() -> i64 {
        0
    }
}
