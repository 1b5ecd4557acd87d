mod time {
    pub mod clock {
        pub fn now() {}
    }
}

pub fn pay(_: units::Cents) {
    time::clock::now();
    facade::round();
}
