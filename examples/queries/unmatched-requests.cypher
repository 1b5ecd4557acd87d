// Requests for a path of the application itself that no route answers.
// message: no route answers {request}
// help: correct the method or the path, or add the route
// key: request, sender
// examples: routes.examples
// param url = '/[\\w-]+(/[^.?]*)?(\\?.*)?' -- A regex for the URLs that routes should answer; by default, not those of files.
// param path = '' -- Only files whose path starts with this.
MATCH (sender:Item)-[:INVOKES_AT]->(site:CallSite)
WHERE site.request =~ '[A-Z]+ (' + $url + ')' AND NOT site.is_test AND site.file STARTS WITH $path
  AND NOT (site)-[:REQUESTS]->(:EntryPoint)
RETURN site.request AS request, sender.qname AS sender, site.file AS file, site.line AS line, site.col AS col
ORDER BY file, line, col
