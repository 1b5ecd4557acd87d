// A field that holds a credential is a SecretString, which stays out of logs and debug output.
//
// Only text and bytes count, so that `token_count: usize` or a parser's `token: Token` does not.
// message: {field} holds a credential as {type}
// help: use secrecy::SecretString, or in Python pydantic's SecretStr
// key: field
// param crates = '.*' -- A regex for the crates that it covers.
// param names = '(?i)(.*_)?(password|passwd|passphrase|token|secret|credential|(api|secret|private|access)_?key)s?' -- A regex for the fields' names.
MATCH (f:Field)
WHERE f.crate =~ $crates AND NOT f.is_test AND f.name =~ $names
  AND f.type_normalized =~ '.*\\b(String|str|u8|OsString|bytes)\\b.*' AND NOT f.type_normalized =~ '.*\\bSecret[A-Za-z]*<.*'
RETURN f.qname AS field, f.type_normalized AS type, f.file AS file, f.line AS line, f.col AS col
ORDER BY file, line, col
