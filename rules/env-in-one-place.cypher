// Only the code that loads the settings reads environment variables.
// message: {reader} reads the environment through {source}
// help: read it where the settings are loaded, and pass the value in
// key: reader
// param crates = '.*' -- A regex for the crates that it covers.
// param allowed = '(?i)(.*[/._-])?(config|configs|configuration|settings|env|environment|build|scripts?)[/._-].*' -- A regex for the files that may.
MATCH (reader:Item)-[:INVOKES_AT|REFERENCES_AT]->(use:CallSite|Reference)-[:CALLS|REFERS_TO]->(source:Item)
WHERE use.crate =~ $crates AND NOT use.is_test AND NOT use.file =~ $allowed
  AND source.qname IN [
    'std::env::var', 'std::env::var_os', 'std::env::vars', 'std::env::vars_os', 'dotenvy::var',
    'os.Getenv', 'os.LookupEnv', 'os.Environ', 'os.ExpandEnv',
    'os.environ', 'os.getenv', 'std::getenv',
    '$env/dynamic/private:env', '$env/dynamic/public:env',
    'System.Environment.GetEnvironmentVariable', 'System.Environment.GetEnvironmentVariables',
    'globalThis:process.env']
RETURN DISTINCT reader.qname AS reader, source.qname AS source, use.file AS file, use.line AS line, use.col AS col
ORDER BY file, line, col
