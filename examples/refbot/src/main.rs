//! The bot that end-to-end tests and benchmarks drive. It is an ordinary application, set up from
//! the environment; its README lists the variables and what it answers.

mod answers;
mod environment;

use botmesh_core::prelude::*;
use tokio::runtime;
use tracing_subscriber::EnvFilter;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Outcome {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "warn".into());
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).init();

    // With one core there is no work to steal.
    let mut runtime = match std::thread::available_parallelism()?.get() {
        1 => runtime::Builder::new_current_thread(),
        _ => runtime::Builder::new_multi_thread(),
    };
    runtime.enable_all().build()?.block_on(async {
        let bot = Bot::builder(environment::store().await?).config(environment::config()?);
        Ok(answers::add(environment::transports(bot)?)?.run().await?)
    })
}
