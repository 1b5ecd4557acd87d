//! Standard input and output, with the reply to a line that is not JSON, which the MCP library skips in silence.

use std::cell::Cell;

use serde_json::{Value, json};
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::Mutex;

const BUFFER: usize = 1 << 16;
const LONGEST_LINE: u64 = 16 << 20;

/// The library's end of the wire, and the work of passing lines along it, which ends once the library drops its end.
pub(super) fn stdio() -> (DuplexStream, impl Future<Output = ()>) {
    let (theirs, ours) = io::duplex(BUFFER);
    let (replies, mut requests) = io::split(ours);
    let pass = async move {
        let out = Mutex::new(io::stdout());
        let print = async |line: &[u8]| {
            let mut out = out.lock().await;
            out.write_all(line).await.and(out.flush().await)
        };
        // While the handshake is under way, the errors that must follow its reply.
        let held = Cell::new(None::<String>);
        let inward = async {
            let (mut input, mut line) = (BufReader::new(io::stdin()), Vec::new());
            while (&mut input).take(LONGEST_LINE).read_until(b'\n', &mut line).await? > 0 {
                let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
                match serde_json::from_slice::<Value>(text) {
                    Ok(message) => {
                        if message["method"] == "initialize" {
                            held.set(Some(held.take().unwrap_or_default()));
                        }
                        requests.write_all(&[text, b"\n"].concat()).await?;
                    }
                    Err(_) if text.is_empty() => {}
                    Err(fault) => {
                        let error = json!({ "code": -32700, "message": format!("Parse error: {fault}") });
                        let reply = format!("{}\n", json!({ "jsonrpc": "2.0", "id": null, "error": error }));
                        match held.take() {
                            Some(earlier) => held.set(Some(earlier + &reply)),
                            None => print(reply.as_bytes()).await?,
                        }
                    }
                }
                line.clear();
            }
            io::Result::Ok(())
        };
        let outward = async {
            let (mut replies, mut line) = (BufReader::new(replies), Vec::new());
            while replies.read_until(b'\n', &mut line).await? > 0 {
                line.extend(held.take().unwrap_or_default().bytes());
                print(&line).await?;
                line.clear();
            }
            io::Result::Ok(())
        };
        tokio::pin!(outward);
        tokio::select! {
            _ = inward => {}
            _ = &mut outward => return,
        }
        // The end of the input is passed on, and the replies that are under way are still printed.
        let _ = requests.shutdown().await;
        let _ = outward.await;
    };
    (theirs, pass)
}
