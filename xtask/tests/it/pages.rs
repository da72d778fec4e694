use std::{fs, path::Path};

#[test]
fn every_page_that_has_rust_is_among_the_doctests() {
    let listed = include_str!("../../src/lib.rs");
    for page in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs")).unwrap() {
        let page = page.unwrap();
        let has_rust = fs::read_to_string(page.path()).is_ok_and(|text| text.contains("```rust"));
        let path = format!("\"docs/{}\"", page.file_name().display());
        assert!(!has_rust || listed.contains(&path), "add {path} to xtask/src/lib.rs");
    }
}
