//! An HTTP server on loopback, whose replies a test chooses.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub struct Request {
    /// The first line and the headers, in lower case.
    pub head: String,
    pub body: String,
}

/// Its thread ends with the tests.
pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

/// Stands for a reply that never comes, on a connection that stays open.
pub const SILENCE: &str = "silence";

impl Mock {
    /// `answer` is given each request with the number of those before it, and returns the bytes to send.
    pub fn start(answer: impl Fn(&Request, usize) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&mock.requests);
        std::thread::spawn(move || {
            let mut held = Vec::new();
            for (number, mut stream) in listener.incoming().flatten().enumerate() {
                let Some(request) = read(&stream) else { continue };
                let reply = answer(&request, number);
                requests.lock().unwrap().push(request);
                if reply == SILENCE { held.push(stream) } else { drop(stream.write_all(reply.as_bytes())) }
            }
        });
        mock
    }

    /// The requests since this was last asked.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

/// Each line of `headers` ends in CRLF.
pub fn reply(status: u16, headers: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n{body}",
        body.len()
    )
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = Vec::from_iter(lines).join("\n").to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut body).ok()?;
    Some(Request { head, body })
}
