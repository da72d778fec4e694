//! Checks of the public items: the SPI's against their snapshot, so that a change shows in review,
//! and the engine's for anything that has no semver promise.

use std::fs;

use anyhow::{bail, ensure};

use crate::programs::{command, root, run, target};

const SNAPSHOT: &str = "crates/spi/public-api.txt";

/// The crates whose types the SPI may show. A breaking release of one is a breaking release of ours.
const STABLE: [&str; 10] = [
    "alloc",
    "botmesh_spi",
    "bytes",
    "core",
    "http",
    "http_body",
    "serde_core",
    "serde_json",
    "std",
    "str", // not a crate, but a method of it is listed like a path
];

pub(crate) fn check() -> anyhow::Result<()> {
    let engine = list("botmesh-core")?;
    let leaks: Vec<_> = engine.lines().filter(|line| line.contains("botmesh_internal")).collect();
    ensure!(leaks.is_empty(), "`botmesh-internal` is in public signatures:\n{}", leaks.join("\n"));

    let (now, before) = (list("botmesh-spi")?, fs::read_to_string(root().join(SNAPSHOT))?);
    if let Some(name) = unstable_crate(&now) {
        bail!("the SPI shows a type of `{name}`");
    }
    let changes = similar::TextDiff::from_lines(&before, &now);
    ensure!(
        now == before,
        "the SPI has changed. If that is meant, run `cargo xtask spi-snapshot`.\n{}",
        changes.unified_diff().context_radius(0)
    );
    Ok(())
}

fn unstable_crate(items: &str) -> Option<&str> {
    let paths = items.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'));
    let mut crates = paths.filter_map(|path| Some(path.split_once("::")?.0));
    crates.find(|name| name.starts_with(char::is_lowercase) && !STABLE.contains(name))
}

pub(crate) fn save() -> anyhow::Result<()> {
    Ok(fs::write(root().join(SNAPSHOT), list("botmesh-spi")?)?)
}

fn list(package: &str) -> anyhow::Result<String> {
    let folder = target().join("surface");
    let mut rustdoc = command("cargo rustdoc -q --locked -Zunstable-options --output-format json");
    // The JSON is not stable, but the toolchain is pinned.
    run(rustdoc
        .args(["--package", package])
        .env("RUSTC_BOOTSTRAP", "1")
        .env("CARGO_TARGET_DIR", &folder))?;
    let json = public_api::Builder::from_rustdoc_json(
        folder.join(format!("doc/{}.json", package.replace('-', "_"))),
    );
    let items = json.omit_blanket_impls(true).build()?.to_string();
    Ok(items.lines().filter(|line| !is_noise(line)).flat_map(|line| [line, "\n"]).collect())
}

/// Whether it is a marker that nobody relies on, or the method of a trait whose `impl` has its own line.
fn is_noise(line: &str) -> bool {
    let markers = ["Freeze", "UnwindSafe", "Unpin", "StructuralPartialEq"];
    let methods = ["::clone(", "::eq(", "::fmt(", "cmp(", "::hash<", "::default(", "serialize<"];
    markers.iter().chain(&methods).any(|part| line.contains(part))
}

#[test]
fn a_type_of_another_crate_is_found_among_the_items() {
    let items = fs::read_to_string(root().join(SNAPSHOT)).unwrap();
    assert_eq!(unstable_crate(&items), None);
    let items = items + "pub fn botmesh_spi::Id::inner(&self) -> &smol_str::SmolStr\n";
    assert_eq!(unstable_crate(&items), Some("smol_str"));
}
