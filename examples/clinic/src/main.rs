//! Runs the clinic's bot on WhatsApp.

use botmesh_core::prelude::*;
use botmesh_meta::WhatsApp;
use botmesh_store_sql::SqliteStore;

#[tokio::main]
async fn main() -> Outcome {
    let whatsapp = WhatsApp::from_env()?;
    Ok(clinic::bot(SqliteStore::open("clinic.db").await?).transport(whatsapp).run().await?)
}
