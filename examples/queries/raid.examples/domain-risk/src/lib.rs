pub mod limits {
    pub fn ceiling() -> u32 {
        crate::legacy::table() // cfdb:match(raid-dangling-drop)
    }

    pub fn parse(text: &str) -> u32 { // cfdb:match(raid-clean-dirty)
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
    pub fn trip(&self) { // cfdb:no-match
        self.force(""); // cfdb:match(raid-dangling-drop)
    }

    // It unwraps, but the plan drops it.
    pub fn force(&self, code: &str) -> u32 { // cfdb:no-match
        code.parse().unwrap()
    }
}

pub fn margin() -> u32 { // cfdb:match(raid-missing-canonical)
    legacy::table() // cfdb:no-match
}

pub fn score() -> u32 { // cfdb:no-match
    1
}

pub fn exposure() -> u32 { // cfdb:match(raid-completeness)
    2
}
