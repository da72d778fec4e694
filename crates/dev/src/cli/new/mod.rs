//! `botmesh new`.

mod name;
mod parts;
mod source;

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, bail};
use parts::{Part, Store, Transport};
use source::Source;

/// Each file of a project, and its template.
const FILES: [(&str, &str); 8] = [
    (".env.example", include_str!("../../../templates/env.example.in")),
    (".gitignore", include_str!("../../../templates/gitignore.in")),
    ("Cargo.toml", include_str!("../../../templates/Cargo.toml.in")),
    ("README.md", include_str!("../../../templates/README.md.in")),
    ("examples/simulator.rs", include_str!("../../../templates/simulator.rs.in")),
    ("src/lib.rs", include_str!("../../../templates/lib.rs.in")),
    ("src/main.rs", include_str!("../../../templates/main.rs.in")),
    ("tests/conversation.rs", include_str!("../../../templates/conversation.rs.in")),
];

/// Make a project: a bot, its tests, and a way to run it in the simulator
#[derive(clap::Args)]
pub(super) struct Options {
    /// The folder to make. Its last part names the package
    name: PathBuf,
    /// The platform that the bot runs on
    #[arg(long, short, value_enum, ignore_case = true, default_value = "webchat")]
    transport: Transport,
    /// Where it keeps its conversations
    #[arg(long, short, value_enum, ignore_case = true, default_value = "sqlite")]
    store: Store,
    /// The botmesh checkout or git URL to depend on [default: where this command came from]
    #[arg(long, value_name = "PATH|URL")]
    botmesh: Option<String>,
}

pub(super) fn run(options: Options) -> anyhow::Result<()> {
    let folder = &options.name;
    let name = name::of(folder)?;
    let source = Source::find(options.botmesh.as_deref())?;
    let unmade = || format!("cannot make {}", folder.display());
    folder.parent().map_or(Ok(()), fs::create_dir_all).with_context(unmade)?;
    match fs::create_dir(folder) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{} exists already: choose another name, or remove it", folder.display())
        }
        made => made.with_context(unmade)?,
    }
    if let Err(error) = fill(folder, name, &source, options.transport.part(), options.store.part())
    {
        // Half a project would be in the way of the next try.
        let _ = fs::remove_dir_all(folder);
        return Err(error.context(unmade()));
    }
    let folder = folder.to_string_lossy();
    println!(
        "Made {name}. Next:\n\n  cd {}\n  botmesh dev   # chat with it here, while you edit src/lib.rs\n  \
         cargo test\n  cargo run     # on the real platform; see README.md",
        shlex::try_quote(&folder)?
    );
    Ok(())
}

fn fill(
    folder: &Path,
    name: &str,
    source: &Source,
    transport: Part,
    store: Part,
) -> anyhow::Result<()> {
    let source = source.seen_from(folder)?;
    let library = name.replace('-', "_");
    let parts = [&store, &transport];
    let crates = parts.iter().filter_map(|part| part.provider.as_ref());
    let mut dependencies: Vec<_> =
        crates.clone().map(|it| source.dependency(it.folder, it.options)).collect();
    let mut imports: Vec<_> = crates
        .map(|it| format!("use botmesh_{}::{};", it.folder.replace('-', "_"), it.item))
        .collect();
    dependencies.push(source.dependency("core", ""));
    imports.push("use botmesh_core::{env, prelude::*};".to_owned());
    dependencies.sort();
    imports.sort();
    let dev_dependencies =
        [source.dependency("dev", ", default-features = false"), source.dependency("testing", "")];

    let values = [
        ("dependencies", dependencies.join("\n")),
        ("dev_dependencies", dev_dependencies.join("\n")),
        ("imports", imports.join("\n")),
        ("store", store.code.to_owned()),
        ("transport", transport.code.to_owned()),
        ("variables", [transport.variables, store.variables].concat()),
        ("set_up", format!("{}\n\n{}", transport.set_up, store.set_up)),
        ("rust_version", env!("CARGO_PKG_RUST_VERSION").to_owned()),
        ("library", library),
        ("name", name.to_owned()),
    ];
    for (file, template) in FILES {
        let text = (values.iter()).fold(template.to_owned(), |text, (key, value)| {
            text.replace(&format!("%{key}%"), value)
        });
        let path = folder.join(file);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, text)?;
    }
    // The project starts on the versions that botmesh is tested with. Cargo prunes the rest.
    if let Some(lock_file) = source.lock_file(folder) {
        fs::write(folder.join("Cargo.lock"), lock_file)?;
    }
    Ok(())
}
