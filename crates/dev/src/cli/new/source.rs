//! Where a project gets botmesh's crates from.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use serde_json::json;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone)]
pub(super) enum Source {
    Registry,
    Checkout(PathBuf),
    Git(String),
}

impl Source {
    pub(super) fn find(given: Option<&str>) -> anyhow::Result<Self> {
        let Some(given) = given else {
            return Self::built_in(Path::new(env!("CARGO_MANIFEST_DIR")));
        };
        // Cargo does not take git's short form, `git@host:path`.
        let short =
            given.split_once(':').filter(|(host, _)| host.contains('@') && !host.contains('/'));
        match short {
            _ if given.contains("://") => Ok(Self::Git(given.to_owned())),
            Some((host, path)) => Ok(Self::Git(format!("ssh://{host}/{path}"))),
            None => Self::checkout(Path::new(given)),
        }
    }

    /// Where this command came from, given the folder that it was built in.
    fn built_in(folder: &Path) -> anyhow::Result<Self> {
        // Cargo unpacks a registry's crate under this name.
        if folder.ends_with(format!("botmesh-dev-{VERSION}")) {
            return Ok(Self::Registry);
        }
        Self::checkout(&folder.join("../..")).context(
            "the checkout that this command was built from has gone: name one, or a git URL, with --botmesh",
        )
    }

    fn checkout(root: &Path) -> anyhow::Result<Self> {
        ensure!(
            root.join("crates/core/Cargo.toml").is_file(),
            "{} is not a botmesh checkout: it has no crates/core",
            root.display()
        );
        Ok(Self::Checkout(root.canonicalize()?))
    }

    /// A relative path holds wherever the two folders are cloned side by side.
    pub(super) fn seen_from(&self, project: &Path) -> anyhow::Result<Self> {
        Ok(match self {
            Self::Checkout(root) => Self::Checkout(
                pathdiff::diff_paths(root, project.canonicalize()?).unwrap_or_else(|| root.clone()),
            ),
            other => other.clone(),
        })
    }

    /// The manifest's line for the crate in this folder of `crates`. A JSON string is a TOML one too.
    pub(super) fn dependency(&self, folder: &str, options: &str) -> String {
        let place = match self {
            Self::Registry => format!("version = {}", json!(VERSION)),
            Self::Checkout(root) => {
                format!("path = {}", json!(root.join("crates").join(folder).to_string_lossy()))
            }
            Self::Git(url) => format!("git = {}", json!(url)),
        };
        format!("botmesh-{folder} = {{ {place}{options} }}")
    }

    pub(super) fn lock_file(&self, project: &Path) -> Option<Vec<u8>> {
        let Self::Checkout(root) = self else { return None };
        std::fs::read(project.join(root).join("Cargo.lock")).ok()
    }
}

#[test]
fn a_command_from_a_registry_takes_the_crates_from_there() {
    let source = Source::built_in(&Path::new("registry").join(format!("botmesh-dev-{VERSION}")));
    let line = source.unwrap().dependency("core", "");
    assert_eq!(line, format!(r#"botmesh-core = {{ version = "{VERSION}" }}"#));
}
