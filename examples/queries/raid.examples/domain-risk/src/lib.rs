pub mod limits {
    pub fn ceiling() -> u32 {
        crate::legacy::table() // cfdb:match(raid-dangling-drop)
    }

    // cfdb:match(raid-clean-dirty)
    pub fn parse(text: &str) -> u32 {
        text.parse().unwrap()
    }
}

pub mod legacy {
    pub fn table() -> u32 {
        100
    }

    pub fn score() -> u32 {
        table() // cfdb:no-match
    }
}

pub struct Breaker;

impl Breaker {
    // The type's name covers it.
    // cfdb:no-match
    pub fn trip(&self) {
        self.force(""); // cfdb:match(raid-dangling-drop)
    }

    // It unwraps, but the plan drops it.
    // cfdb:no-match
    pub fn force(&self, code: &str) -> u32 {
        code.parse().unwrap()
    }
}

// cfdb:match(raid-missing-canonical)
pub fn margin() -> u32 {
    legacy::table() // cfdb:no-match
}

// cfdb:no-match
pub fn score() -> u32 {
    1
}

// cfdb:match(raid-completeness)
pub fn exposure() -> u32 {
    2
}
