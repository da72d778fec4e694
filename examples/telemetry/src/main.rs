//! Runs the bot on the web chat, with its traces exported and its metrics served.

use botmesh_core::{env, prelude::*};
use botmesh_webchat::WebChat;
use telemetry::{Traces, bot};

#[tokio::main]
async fn main() -> Outcome {
    let collector = env::variable("OTEL_EXPORTER_OTLP_ENDPOINT")?;
    let traces = Traces::start(collector.as_deref().unwrap_or("http://127.0.0.1:4318"))?;
    println!("Open http://127.0.0.1:8080/chat, and then http://127.0.0.1:9464/metrics");
    let bot = bot(MemoryStore::new()).config(Config::new().metrics_listen("127.0.0.1:9464"));
    bot.transport(WebChat::new()).run().await?;
    traces.stop().await
}
