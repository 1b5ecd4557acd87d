pub struct Money(pub i64);
pub struct Invoice(pub i64);

pub mod basket {
    use crate::{Invoice, Money};

    pub struct Entry {
        pub code: String,
        pub count: u32,
        pub cost: Money,
    }

    impl From<Entry> for Invoice {
        fn from(entry: Entry) -> Self {
            Invoice(entry.cost.0)
        }
    }

    pub struct Point {
        pub x: f64,
        pub y: f64,
    }

    pub fn longest(words: &[String]) -> usize {
        let mut best = 0;
        for word in words {
            if word.trim().len() > best {
                best = word.trim().len();
            }
        }
        best
    }
}

pub mod orders {
    use crate::{Invoice, Money};

    pub struct Line { // cfdb:match
        pub sku: String,
        pub quantity: u32,
        pub price: Money,
    }

    impl From<Line> for Invoice {
        fn from(line: Line) -> Self {
            Invoice(line.price.0)
        }
    }

    // Two floats match by chance.
    pub struct Size { // cfdb:no-match
        pub width: f64,
        pub height: f64,
    }

    pub fn widest(labels: &[String]) -> usize { // cfdb:match
        let mut width = 1;
        for label in labels {
            if label.trim().len() > width {
                width = label.trim().len();
            }
        }
        width
    }

    // The same shape, doing another job.
    pub fn most_bits(numbers: &[i64]) -> u32 { // cfdb:no-match
        let mut most = 0;
        for number in numbers {
            if number.abs().count_ones() > most {
                most = number.abs().count_ones();
            }
        }
        most
    }
}
