//! C# through the whole product: verdicts, names in rules, test selection, tables and renames.

use serde_json::json;

use crate::every_language::{expect_marked_calls, selected_after, tables_behind_a_component};
use crate::support::{Workspace, expect_outcomes};

const SHOP: &str = r#"
//- Shop/Shop.csproj
<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><PackageReference Include="Kit" /></ItemGroup></Project>
//- Shop/Cart.cs
namespace Shop;
public class Cart {
    int total;
    public Cart() { }
    public void Add(int price) { total += price; }
    public void Wipe() { total = 0; }
    public static void Purge() { }
}
//- Tests/Tests.csproj
<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><ProjectReference Include="../Shop/Shop.csproj" /><PackageReference Include="xunit" /></ItemGroup></Project>
//- Tests/CartTests.cs
using Xunit;
namespace Shop.Tests;
public class CartTests {
    [Fact] public void Adds() => new Cart().Add(1);
    [Fact] public void Idles() { }
}
"#;

#[test]
fn the_calls_of_the_target_are_exactly_the_marked_lines() {
    expect_marked_calls("fixtures/cs-traps", "Shop.Core.Clock.Now", 17);
}

#[test]
fn a_pass_is_a_proof_and_doubt_is_narrow() {
    let shop = Workspace::new(SHOP);
    shop.add(
        r#"
//- Shop/App.cs
class App { void Run(Kit.Bag bag) {
    bag.Add(1);
    bag.Take().Wipe();
    bag.Take().Now.AddDays(1);
    Shop.Cart.Purge(,);
    System.Environment.Exit(1); // cfdb:allow(allowed): it must end
} }
"#,
    );
    expect_outcomes(
        &shop,
        &[],
        &[
            ("b.qname = 'Shop.Cart.Add' AND NOT s.is_test", "pass"),
            ("b.qname = 'Shop.Cart.Wipe'", "unknown unresolved_call@Shop/App.cs:3"),
            ("b.qname = 'System.DateTime.Now'", "pass"),
            ("b.qname = 'System.DateTime.AddDays'", "unknown unresolved_call@Shop/App.cs:4"),
            ("b.qname = 'Kit.Bag.Add'", "fail"),
            ("b.qname = 'System.DateTime.Nwo'", "error unknown_symbol"),
            ("b.qname = 'Shop.Cart.Remove'", "error unknown_symbol"),
            ("b.qname = 'DateTime.Now'", "error other_spelling"),
        ],
    );
    shop.write("allowed.cypher", crate::support::calls_where("b.qname = 'System.Environment.Exit'"));
    shop.cfdb(&["check", "allowed.cypher"]).exits(0);
}

#[test]
fn a_change_selects_the_tests_that_can_reach_it() {
    let shop = Workspace::new(SHOP);
    shop.commit();
    for (old, new, filter) in
        [("total +=", "total -=", "~CartTests.Adds"), ("total = 0", "total = 1", "=no.test")]
    {
        let arguments = selected_after(&shop, "dotnet-test", ["Shop/Cart.cs", old, new]);
        assert_eq!(arguments, format!("--filter FullyQualifiedName{filter}"));
    }
}

#[test]
fn a_class_is_renamed_with_its_constructors() {
    let arguments = [
        "run",
        "rename-sites",
        "--param",
        "symbol=Shop.Cart",
        "--param",
        "new_name=Basket",
        "--format",
        "patch",
    ];
    let patch = Workspace::new(SHOP).cfdb(&arguments).exits(0).stdout.clone();
    let added = Vec::from_iter(patch.lines().filter(|line| line.starts_with('+') && line.contains("Basket")));
    assert_eq!(
        added,
        [
            "+public class Basket {",
            "+    public Basket() { }",
            "+    [Fact] public void Adds() => new Basket().Add(1);"
        ]
    );
}

#[test]
fn banned_symbols_become_a_rule() {
    let shop = Workspace::new(SHOP);
    shop.write("BannedSymbols.txt", "P:System.DateTime.Now;Take a clock\n");
    shop.write("Shop/A.cs", "class A {\n#pragma warning disable RS0030\nobject a = System.DateTime.Now;\n#pragma warning restore RS0030\n}\n");
    shop.cfdb(&["init"]).exits(0);
    shop.cfdb(&["check", "banned-symbols"]).exits(0);
    shop.write("Shop/B.cs", "class B { object b = System.DateTime.Now; }\n");
    shop.cfdb(&["check", "banned-symbols"]).exits(1);
}

#[test]
fn one_query_leads_from_a_component_to_a_table() {
    let app = Workspace::new(
        r#"
//- server/Server.csproj
<Project Sdk="Microsoft.NET.Sdk.Web"><PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup></Project>
//- server/Program.cs
using Microsoft.EntityFrameworkCore;
WebApplication.Create(args).MapDelete("/api/orders/{id}", async (int id, Store db) => {
    db.Orders.Remove(await db.Orders.FirstAsync(order => order.Id == id));
    db.Database.ExecuteSqlRaw("INSERT INTO audit (what) VALUES ('delete')");
});
class Order { public int Id { get; set; } }
class Store : DbContext { public DbSet<Order> Orders => Set<Order>(); }
"#,
    );
    assert_eq!(tables_behind_a_component(&app), json!(["audit", "orders"]));
}
