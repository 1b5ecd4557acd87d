pub struct Till;

impl Till {
    pub fn open(&self) {}
}

pub struct Door;

impl Door {
    pub fn open(&self) {}
}

pub fn trade(till: &Till, door: &Door) {
    door.open(); // cfdb:match(callees) cfdb:no-match(callers)
    till.open(); // cfdb:match(callers, callees)
}

pub fn audit(tills: &[Till]) {
    tills.iter().for_each(Till::open); // cfdb:match(callers) cfdb:no-match(callees)
}
