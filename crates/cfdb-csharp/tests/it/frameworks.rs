//! Entry points and their guards.

use cfdb_core::{EdgeLabel as E, Label as L};

use crate::support::Graph;

#[test]
fn routes_have_their_full_paths_and_their_guards() {
    let graph = Graph::of(
        r#"//- Web.csproj
<Project Sdk="Microsoft.NET.Sdk.Web"><PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup></Project>
//- Program.cs
var app = WebApplication.Create(args);
app.MapGet("/ping", () => "pong");
app.MapGroup("/api").MapOrders().RequireAuthorization();
//- Orders.cs
using Microsoft.AspNetCore.Authorization;
using Microsoft.AspNetCore.Mvc;
static class Orders {
    const string Root = "orders";
    public static RouteGroupBuilder MapOrders(this IEndpointRouteBuilder routes) {
        var group = routes.MapGroup(Root);
        group.MapDelete("{id}", Delete).WithName("delete");
        group.MapGet("/", Delete).AllowAnonymous();
        return group;
    }
    static void Delete(int id) { }
}
[Authorize, Route("v1/[controller]")]
public abstract class Api : ControllerBase { }
public class CartsController : Api {
    [HttpPost("{id}/items")] public void Add(int id) { }
    [HttpGet("/open"), AllowAnonymous] public void Open() { }
    [NonAction] public void Help() { }
}
"#,
    );
    let described = graph.list(L::ENTRY_POINT, |it| {
        let guard = graph.names(it, E::GUARDED_BY);
        format!("{} > {} {}", it.str("name"), graph.names(it, E::EXPOSES), guard.rsplit('.').next().unwrap())
            .trim()
            .to_owned()
    });
    let expected = [
        "DELETE /api/orders/{id} > Orders.Delete RequireAuthorization",
        "GET /api/orders > Orders.Delete",
        "GET /open > CartsController.Open",
        "GET /ping > Program.<top-level>.<handler>",
        "POST /v1/Carts/{id}/items > CartsController.Add AuthorizeAttribute",
        "main > Program.<top-level>",
    ];
    assert_eq!(described, expected);
}

#[test]
fn tests_of_each_framework_are_entry_points() {
    let graph = Graph::of(
        r#"abstract class Shared { [Xunit.Fact] public void Works() { } }
class Heir : Shared { [NUnit.Framework.TestCase(1)] public void Case(int n) { } [TestMethod] public void Method() { } void Help() { } }"#,
    );
    let tests =
        graph.list(L::ENTRY_POINT, |it| format!("{} {}", it.str("runner"), graph.names(it, E::EXPOSES)));
    assert_eq!(
        tests,
        ["dotnet Heir.<tests>", "dotnet Heir.Case", "dotnet Heir.Method", "dotnet Shared.Works"]
    );
}
