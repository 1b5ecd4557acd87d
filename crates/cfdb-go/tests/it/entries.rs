//! Entry points, their guards, and requests.

use cfdb_core::{EdgeLabel as E, Label as L};

use crate::support::Graph;

const MANIFEST: &str =
    "//- go.mod\nmodule m\nrequire (\n github.com/gin-gonic/gin v0.0.0\n github.com/go-chi/chi/v5 v0.0.0
    github.com/labstack/echo/v4 v0.0.0\n github.com/spf13/cobra v0.0.0\n)\n//- a.go\n";

/// Each entry point's name, handlers and guards.
fn entries(text: &str) -> Vec<String> {
    let graph = Graph::of(&format!("{MANIFEST}{text}"));
    graph.list(L::ENTRY_POINT, |it| {
        format!("{} -> {} [{}]", it.str("name"), graph.names(it, E::EXPOSES), graph.names(it, E::GUARDED_BY))
    })
}

#[test]
fn programs_and_tests_are_entry_points() {
    let graph = Graph::of(
        r#"package main
func init() {} // is hook init
func main() {} // is main main
func TestNot() {} // is
//- a_test.go
package main
import "testing"
func TestMain(*testing.M) {} // is hook TestMain
func Testify() {} // is
func Example_sum() {} // is test Example_sum
func TestSum(t *testing.T) { // is test TestSum
    t.Run("of two", func(t *testing.T) { // is test TestSum/of_two
        t.Run(t.Name(), nil) // is test TestSum/of_two/<t.Name()>
    })
}
"#,
    );
    graph.check("is", L::ENTRY_POINT, |it| format!("{} {}", it.str("kind"), it.str("name")));
}

#[test]
fn routes_of_net_http_have_their_prefixes_and_middleware() {
    let found = entries(
        r#"package m
import "net/http"
const users = "/users"
type server struct{ mux *http.ServeMux }
type files struct{}
func (files) ServeHTTP(http.ResponseWriter, *http.Request) {}
func (*server) list(http.ResponseWriter, *http.Request) {}
func show(id int) http.HandlerFunc { return nil }
func auth(next http.Handler) http.Handler { return next }
func logged(next http.Handler) http.Handler { return next }
func (s *server) routes() {
    s.mux.HandleFunc("GET "+users, s.list)
    s.mux.Handle("DELETE /users/{id}", auth(show(1)))
}
func run(prefix string) {
    s, root := &server{mux: http.NewServeMux()}, http.NewServeMux()
    root.Handle("/api/", http.StripPrefix("/api", s.mux))
    root.Handle("/static/", files{})
    http.HandleFunc(prefix+"/ping", func(http.ResponseWriter, *http.Request) {})
    http.ListenAndServe(":80", logged(root))
}
"#,
    );
    assert_eq!(
        found,
        [
            "ANY /<prefix>/ping -> m.run.func1 []",
            "ANY /static/* -> m.files.ServeHTTP [m.logged]",
            "DELETE /api/users/{id} -> m.show [m.auth m.logged]",
            "GET /api/users -> m.server.list [m.logged]",
        ]
    );
}

#[test]
fn routers_of_frameworks_are_followed_through_calls() {
    let found = entries(
        r#"package m
import ("net/http"; "github.com/gin-gonic/gin"; "github.com/go-chi/chi/v5"; "github.com/labstack/echo/v4")
func h() {}
func auth() {}
func role(string) gin.HandlerFunc { return nil }
type module interface{ register(*gin.RouterGroup) }
type tags struct{}
func (tags) register(group *gin.RouterGroup) { group.GET("/tags", h) }
func articles(group *gin.RouterGroup) { group.POST("", role("author"), h) }
func withGin(m module) {
    r := gin.Default()
    api := r.Group("/gin")
    api.GET("/open", h)
    api.Use(auth)
    articles(api.Group("/articles"))
    m.register(api)
    r.Handle(http.MethodPut, "/put", h)
    r.Group("/user").Use(auth).PATCH("", h)
}
func admin() http.Handler {
    r := chi.NewRouter()
    r.Use(auth)
    r.Get("/", h)
    return r
}
func withChi() {
    r := chi.NewRouter()
    r.Route("/chi", func(r chi.Router) {
        r.With(auth).Post("/{id}", func(http.ResponseWriter, *http.Request) {})
        r.Mount("/admin", admin())
    })
}
func withEcho() {
    e := echo.New()
    e.Group("/echo", auth).GET("/:id", h)
    e.POST("/login", h)
}
"#,
    );
    assert_eq!(
        found,
        [
            "GET /chi/admin -> m.h [m.auth]",
            "GET /echo/:id -> m.h [m.auth]",
            "GET /gin/open -> m.h []",
            "GET /gin/tags -> m.h [m.auth]",
            "PATCH /user -> m.h [m.auth]",
            "POST /chi/{id} -> m.withChi.func1 [m.auth]",
            "POST /gin/articles -> m.h [m.auth m.role]",
            "POST /login -> m.h []",
            "PUT /put -> m.h []",
        ]
    );
}

#[test]
fn commands_are_named_by_their_way_from_the_root() {
    let found = entries(
        r#"package m
import "github.com/spf13/cobra"
var root = &cobra.Command{Use: "git"}
func add(*cobra.Command, []string) error { return nil }
func remote() *cobra.Command {
    cmd := &cobra.Command{Use: "remote [flags]", Run: func(*cobra.Command, []string) {}}
    cmd.AddCommand(&cobra.Command{Use: "add NAME", RunE: add})
    return cmd
}
func setUp() { root.AddCommand(remote()) }
"#,
    );
    assert_eq!(found, ["git -> m.root []", "git remote -> m.remote.func1 []", "git remote add -> m.add []"]);
}

#[test]
fn requests_have_what_is_known_of_their_urls() {
    let graph = Graph::of(
        r#"package m
import ("fmt"; "net/http")
const base = "http://api/v1"
func f(id int, method, path string) {
    http.Get(base + "/users") // sends GET http://api/v1/users
    http.NewRequest(http.MethodDelete, fmt.Sprintf("%s/users/%d", base, id), nil) // sends DELETE http://api/v1/users/${}
    http.NewRequest(method, base+path, nil) // sends ${method} http://api/v1${path}
}
"#,
    );
    graph.check("sends", L::REQUEST, |it| format!("{} {}", it.str("method"), it.str("url")));
}
