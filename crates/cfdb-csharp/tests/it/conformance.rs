//! What every extractor must do.

use cfdb_extract::conformance::{Edit, Sample, Suite};

pub const SAMPLE: &str = r#"
//- Core/Core.csproj
<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup></Project>
//- Core/Clock.cs
using Stamp = System.DateTime;
namespace Shop.Core;
public interface IClock { Stamp Now(string zone); }
public partial class Clock : IClock {
    public const string Zone = "UTC";
    public Stamp Now(string zone = Zone) => Stamp.Now.AddHours(offset); // TODO: use the zone
}
//- Core/More.cs
namespace Shop.Core {
    partial class Clock {
        int offset = 1;
#if FAST
        public int Tick(int by) { var step = "fast"; return by + step.Length; }
#else
        public long Tick(long by) { var step = "slow"; return by + step.Length; }
#endif
    }
    public record Box<T>(T Value);
    public static class Boxes { public static Box<T> Boxed<T>(this T value) => new(value); }
}
//- Web/Web.csproj
<Project Sdk="Microsoft.NET.Sdk.Web">
  <PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>
  <ItemGroup><ProjectReference Include="../Core/Core.csproj" /><PackageReference Include="Kit" /></ItemGroup>
</Project>
//- Web/Usings.cs
global using Shop.Core;
//- Web/Program.cs
using Kit;
var app = WebApplication.Create(args);
app.MapGet("/now", (IClock clock) => clock.Now(Clock.Zone));
foreach (var clock in new[] { new Clock() }) {
#if DEBUG
    Log.Write("tick", clock.Tick(2) + 1);
#else
    Log.Write("tock");
#endif
    try { clock.Boxed().Value.Tick(1); } catch (Exception) { }
}
//- Web/Home.cs
using Microsoft.AspNetCore.Mvc;
public class HomeController(IClock clock) : Controller {
    [HttpGet(Clock.Zone)] public string Index(string name) => name ?? clock.Now("").ToString();
}
"#;

const EDITS: &[Edit<'_>] = &[
    Edit::Replace("Core/Clock.cs", "public Stamp Now", "public Stamp Today"),
    Edit::Replace("Core/Clock.cs", "\"UTC\"", "\"CET\""),
    Edit::Replace("Core/Clock.cs", "System.DateTime", "System.TimeSpan"),
    Edit::Replace("Core/Clock.cs", "public partial class", "partial class"),
    Edit::Replace("Core/More.cs", "int by", "string by"),
    Edit::Replace("Core/More.cs", "#if FAST", "#if false"),
    Edit::Replace("Core/More.cs", "namespace Shop.Core", "namespace Shop.Other"),
    Edit::Replace("Core/More.cs", "T Value", "int Value"),
    Edit::Replace("Web/Web.csproj", "Core/Core", "Gone/Gone"),
    Edit::Write(
        "Core/Aaa.cs",
        "namespace Shop.Core { public partial class Clock { } public class Log { } }\n",
    ),
    Edit::Write(
        "Web/Kit.cs",
        "namespace Kit { static class More { public static int Boxed(this Clock c) => 1; } }\n",
    ),
    Edit::Delete("Web/Usings.cs"),
    Edit::Delete("Core/Clock.cs"),
    Edit::Delete("Core/Core.csproj"),
];

fn suite() -> Suite {
    Suite { extract: cfdb_csharp::extract_shards, sample: Sample::parse(SAMPLE) }
}

#[test]
fn fresh_facts_conform() {
    suite().check_fresh();
}

#[test]
fn cached_facts_equal_fresh_ones() {
    let rounds = std::env::var("CFDB_FUZZ_ROUNDS").map_or(3, |rounds| rounds.parse().unwrap());
    suite().check_incremental(EDITS, 0..rounds);
}
