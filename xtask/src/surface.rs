//! The snapshot of the SPI's public items, by which a change to them shows in review.

use std::fs;

use anyhow::ensure;

use crate::programs::{command, root, run, target};

const SNAPSHOT: &str = "crates/spi/public-api.txt";

pub(crate) fn check() -> anyhow::Result<()> {
    let (now, before) = (list()?, fs::read_to_string(root().join(SNAPSHOT))?);
    let changes = similar::TextDiff::from_lines(&before, &now);
    ensure!(
        now == before,
        "the SPI has changed. If that is meant, run `cargo xtask spi-snapshot`.\n{}",
        changes.unified_diff().context_radius(0)
    );
    Ok(())
}

pub(crate) fn save() -> anyhow::Result<()> {
    Ok(fs::write(root().join(SNAPSHOT), list()?)?)
}

fn list() -> anyhow::Result<String> {
    let folder = target().join("surface");
    let mut rustdoc =
        command("cargo rustdoc -q --locked -p botmesh-spi -Zunstable-options --output-format json");
    // The JSON is not stable, but the toolchain is pinned.
    run(rustdoc.env("RUSTC_BOOTSTRAP", "1").env("CARGO_TARGET_DIR", &folder))?;
    let json = public_api::Builder::from_rustdoc_json(folder.join("doc/botmesh_spi.json"));
    let items = json.omit_blanket_impls(true).build()?.to_string();
    // What a derive adds is told by its `impl` line.
    let is_derived = |line: &&str| ["clone", "eq", "fmt", "cmp", "partial_cmp", "hash", "default"]
        .iter().any(|method| line.contains(&format!("::{method}(")));
    let is_noise = |line: &&str| is_derived(line) || ["Freeze", "UnwindSafe", "Unpin", "StructuralPartialEq"].iter().any(|it| line.contains(it));
    Ok(items.lines().filter(|line| !is_noise(line)).flat_map(|line| [line, "\n"]).collect())
}
