//! The manual holds together: its links lead somewhere, and its code is compiled.

use std::{
    fs,
    path::{Path, PathBuf},
};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path())
}

fn pages_in(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    children(&folder).filter(|path| path.extension().is_some_and(|it| it == "md"))
}

/// What GitHub calls each heading.
fn anchors(page: &Path) -> Vec<String> {
    let (text, mut anchors, mut is_heading) =
        (fs::read_to_string(page).unwrap(), Vec::new(), false);
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                anchors.push(String::new());
                is_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => is_heading = false,
            Event::Text(words) | Event::Code(words) if is_heading => {
                let words = words.to_lowercase().replace(' ', "-");
                let kept = words.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it));
                anchors.last_mut().unwrap().extend(kept);
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let packages =
        ["crates", "examples", "xtask"].into_iter().flat_map(|it| children(&root().join(it)));
    let (mut links, mut broken) = (0, Vec::new());
    for page in packages.chain([root().into(), root().join("docs")]).flat_map(pages_in) {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            if dest_url.contains("://") {
                continue;
            }
            links += 1;
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target =
                if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            if !target.exists() || !anchor.is_empty() && !anchors(&target).contains(&anchor.into())
            {
                broken.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
    assert!(links > 100, "only {links} links were found");
}

#[test]
fn every_page_is_in_the_readme_and_its_rust_is_a_doctest() {
    let (readme, doctests) = (include_str!("../../../README.md"), include_str!("../../src/lib.rs"));
    for page in pages_in(root().join("docs")) {
        let name = format!("docs/{}", page.file_name().unwrap().display());
        assert!(readme.contains(&name), "the README does not lead to {name}");
        let has_rust = fs::read_to_string(&page).unwrap().contains("```rust");
        assert!(!has_rust || doctests.contains(&name), "xtask/src/lib.rs does not list {name}");
    }
}
