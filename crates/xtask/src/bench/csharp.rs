//! A ban on Google.Protobuf, cold beside `dotnet build`, and after an edit.

use std::fs;

use anyhow::Result;

use super::ban::Ban;
use super::{Bench, Checkout, Verdict};
use crate::csharp;

/// One framework and no package, so that the build needs no download.
const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <AllowUnsafeBlocks>true</AllowUnsafeBlocks>
    <GenerateAssemblyInfo>false</GenerateAssemblyInfo>
  </PropertyGroup>
</Project>
"#;
const NO_SOURCES: &str = "<configuration><packageSources><clear /></packageSources></configuration>\n";

pub fn run(bench: &mut Bench) -> Result<()> {
    let peer = Checkout::of("protobuf")?;
    fs::write(peer.workspace.join("Google.Protobuf.csproj"), PROJECT)?;
    fs::write(peer.workspace.join("nuget.config"), NO_SOURCES)?;
    let build = bench.time_slow(|| {
        let mut dotnet = csharp::dotnet()?;
        dotnet.args(["build", "--no-incremental", "--disable-build-servers"]).current_dir(&peer.workspace);
        Ok(dotnet)
    })?;
    let ban = Ban::new("protobuf", "System.DateTime.Now")?;
    let cold = ban.cold(bench)?;
    bench.report("Google.Protobuf: `dotnet build`", build, None);
    bench.report(
        "Google.Protobuf: cold `check` of one ban, against that",
        cold,
        Verdict::faster(cold, build, 10.0),
    );
    let edited = ban.after_edit(bench, "ByteString.cs", "return bytes.ToArray();", " ToBase64();")?;
    bench.report("Google.Protobuf: the same after editing a body", edited, None);
    Ok(())
}
