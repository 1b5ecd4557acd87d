trait Sink {
    fn accept(&self);
}

struct Console;

impl Sink for Console {
    fn accept(&self) {} // cfdb:no-match
}

impl Drop for Console {
    fn drop(&mut self) { // cfdb:no-match
        flush();
    }
}

fn flush() {} // cfdb:no-match

#[no_mangle]
extern "C" fn called_from_c() {} // cfdb:no-match

fn ping() { // cfdb:match
    pong();
}

fn pong() { // cfdb:match
    ping();
}

fn only_tested() {} // cfdb:match

fn send(sink: &dyn Sink) {
    sink.accept();
}

fn main() {
    send(&Console);
}

#[test]
fn runs() {
    only_tested();
}
