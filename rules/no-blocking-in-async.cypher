// Async code does not block its thread, itself or through a helper.
//
// A closure that is handed to another thread, as by `spawn_blocking`, may block.
// message: {caller} is async and blocks in {blocker}
// help: use the async form, or move the work to a thread that may block
// key: caller, callee
// fits: MATCH (f:Item) WHERE f.is_async AND NOT f.is_extern AND NOT f.is_test
// param crates = '.*' -- A regex for the crates that it covers.
// param files = '(std::fs|fs_err)::(read|read_to_string|read_dir|write|copy|rename|create_dir|create_dir_all|remove_file|remove_dir|remove_dir_all|metadata|canonicalize|File::open|File::create|File::sync_all|OpenOptions::open)' -- A regex for what waits for the disk.
// param waits = 'std::(thread::(sleep|JoinHandle::join)|process::(Command::(output|status)|Child::(wait|wait_with_output))|net::(TcpStream::connect|TcpListener::accept)|sync::mpsc::Receiver::(recv|recv_timeout)|io::Stdin::read_line)' -- A regex for what waits for time, a thread, a process or a peer.
// param clients = 'reqwest::blocking::(get|RequestBuilder::send|Client::execute)|diesel::RunQueryDsl::[a-z_]+|futures_executor::block_on' -- A regex for the blocking calls of libraries.
// param node = '(fs|child_process|zlib):[a-zA-Z]+Sync|crypto:(pbkdf2|scrypt|generateKeyPair)Sync' -- A regex for those of Node.
// param python = 'time[.]sleep|subprocess[.](run|call|check_call|check_output)|requests[.](api[.])?(get|post|put|patch|delete|head|request)|urllib[.]request[.]urlopen' -- A regex for those of Python.
// param dotnet = 'System[.](Threading[.](Thread[.](Sleep|Join)|Tasks[.]Task[.](Wait|WaitAll|WaitAny)|SemaphoreSlim[.]Wait)|IO[.]File[.](Read|Write|Append)All(Text|Lines|Bytes))' -- A regex for those of .NET.
// param threads = '' -- A regex for more functions that run their closure on another thread.
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(blocker:Item)
WHERE (blocker.qname =~ $files OR blocker.qname =~ $waits OR blocker.qname =~ $clients OR blocker.qname =~ $node
    OR blocker.qname =~ $python OR blocker.qname =~ $dotnet)
  AND site.crate =~ $crates AND NOT site.is_test AND (caller.is_async OR 'async' IN site.within)
  AND NOT site.is_deferred AND NOT any(taker IN site.handed_to WHERE taker <> '' AND taker =~ $threads)
WITH caller, site, min(blocker.qname) AS blocker
RETURN caller.qname AS caller, blocker AS callee, blocker, site.file AS file, site.line AS line, site.col AS col,
  [step IN [{name: '', file: '', line: 0, col: 0}] WHERE false] AS path
UNION
MATCH (caller:Item)-[:INVOKES_AT]->(site:CallSite)-[:CALLS]->(helper:Item)-[:CALLS_INLINE|DISPATCHES_TO*0..]->(holder:Item),
  (holder)-[:INVOKES_AT]->(last:CallSite)-[:CALLS]->(blocker:Item)
WHERE (blocker.qname =~ $files OR blocker.qname =~ $waits OR blocker.qname =~ $clients OR blocker.qname =~ $node
    OR blocker.qname =~ $python OR blocker.qname =~ $dotnet)
  AND site.crate =~ $crates AND NOT site.is_test AND (caller.is_async OR 'async' IN site.within)
  AND NOT helper.is_extern AND NOT helper.is_async AND NOT holder.is_extern AND NOT holder.is_async
  AND NOT last.is_test AND NOT 'async' IN last.within
  AND NOT site.is_deferred AND NOT last.is_deferred
  AND NOT any(taker IN site.handed_to + last.handed_to WHERE taker <> '' AND taker =~ $threads)
OPTIONAL MATCH way = (helper)-[:CALLS_INLINE|DISPATCHES_TO* SHORTEST]->(holder)
WITH caller, site, helper, last, blocker,
  coalesce([f IN nodes(way) | {name: f.qname, file: f.file, line: f.line, col: f.col}],
    [{name: helper.qname, file: helper.file, line: helper.line, col: helper.col}]) AS steps
WITH caller, site, min(helper.qname) AS callee, head(collect({length: size(steps), blocker: blocker.qname,
  path: steps + [{name: blocker.qname, file: last.file, line: last.line, col: last.col}]})) AS nearest
RETURN caller.qname AS caller, callee, nearest.blocker AS blocker, site.file AS file, site.line AS line, site.col AS col,
  nearest.path AS path
ORDER BY file, line, col
