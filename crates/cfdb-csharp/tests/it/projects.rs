//! What MSBuild's files say.

use cfdb_core::Label as L;

use crate::support::{Graph, check_calls};

#[test]
fn a_project_sees_only_what_it_compiles_and_references() {
    check_calls(
        r#"//- Old/Old.csproj
<Project ToolsVersion="4.0" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <ItemGroup><Compile Include="Clock.cs" /><Compile Include="..\Shared\*.cs"><Link>Shared.cs</Link></Compile></ItemGroup>
</Project>
//- Old/Clock.cs
namespace Old { public class Clock { public static void Now() { } } class Secret { public static void Tell() { } } }
//- Old/Unlisted.cs
namespace Old { public class Unlisted { public static void Run() => Clock.Now(); } } // calls Old.Clock.Now
//- Shared/Shared.cs
using Old; using New;
class Shared { void Run() => Clock.Now(); } // calls New.Clock.Now Old.Clock.Now
//- New/New.csproj
<Project Sdk="Microsoft.NET.Sdk"><Import Project="../shared.props" /></Project>
//- shared.props
<Project><ItemGroup><Compile Include="$(MSBuildThisFileDirectory)Shared/**/*.cs" /></ItemGroup></Project>
//- New/Clock.cs
namespace New { public class Clock { public static void Now() { } } }
//- App/App.csproj
<Project Sdk="Microsoft.NET.Sdk"><ItemGroup><ProjectReference Include="$(Unknown)\Old.csproj" /></ItemGroup></Project>
//- App/App.cs
Old.Clock.Now(); Old.Secret.Tell(); Old.Unlisted.Run(); // calls Old.Clock.Now, ?, ?
"#,
    );
}

#[test]
fn conditions_decide_which_projects_are_tests() {
    let graph = Graph::of(
        r#"//- Directory.Build.props
<Project>
  <ItemGroup Condition="$(MSBuildProjectName.EndsWith('.Tests'))"><PackageReference Include="xunit" /></ItemGroup>
  <PropertyGroup Condition="'$(Configuration)' == 'Test'"><IsTestProject>true</IsTestProject></PropertyGroup>
</Project>
//- A/A.csproj
<Project Sdk="Microsoft.NET.Sdk" />
//- A/A.cs
//- B/A.Tests.csproj
<Project Sdk="Microsoft.NET.Sdk" />
//- B/B.cs
//- C/C.csproj
<Project
"#,
    );
    assert_eq!(
        graph.list(L::FILE, |file| format!("{} {}", file.str("crate"), file.flag("is_test"))),
        ["A false", "A.Tests true"]
    );
    assert_eq!(
        graph.list(L::GAP, |gap| format!("{} {}", gap.str("file"), gap.flag("is_blocking"))),
        ["C/C.csproj true"]
    );
}

#[test]
fn a_razor_file_is_a_gap_with_its_words() {
    let graph = Graph::of(
        "//- Web/Web.csproj\n<Project Sdk=\"Microsoft.NET.Sdk.Web\" />\n//- Web/Home.razor\n<p>@DateTime.Now</p>",
    );
    let gaps = graph.list(L::GAP, |gap| format!("{}: {}", gap.str("crate"), gap.list("names").join(" ")));
    assert_eq!(gaps, ["Web: DateTime Now p"]);
}
