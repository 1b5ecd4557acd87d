use domain_trading::{Currency, Position, Quote, Status};

fn trade(_: Status, _: Currency, _: Position, _: Quote) {
    domain_trading::append_once(1); // cfdb:no-match
    domain_trading::append(2); // cfdb:match
}

fn main() {
    trade(Status::Open, Currency(String::new()), Position(1), Quote(2));
    println!("{} {}", domain_trading::widest(&[]), ports_trading::longest(&[]));
}
