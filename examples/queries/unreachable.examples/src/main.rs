trait Sink {
    fn accept(&self);
}

struct Console;

impl Sink for Console {
    fn accept(&self) {} // cfdb:no-match
}

impl Drop for Console {
    // cfdb:no-match
    fn drop(&mut self) {
        flush();
    }
}

fn flush() {} // cfdb:no-match

#[no_mangle]
extern "C" fn called_from_c() {} // cfdb:no-match

// cfdb:match
fn ping() {
    pong();
}

// cfdb:match
fn pong() {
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
