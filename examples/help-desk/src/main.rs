//! Runs one replica of the help desk. Start as many as you like on one database.

use botmesh_admin::Admin;
use botmesh_ai::OpenAi;
use botmesh_core::{env, prelude::*};
use botmesh_store_sql::PostgresStore;
use botmesh_telegram::Telegram;

#[tokio::main]
async fn main() -> Outcome {
    let database = env::required("DATABASE_URL", "it is the postgres:// URL that replicas share")?;
    let url = env::required("MODEL_URL", "it is what comes before /chat/completions")?;
    let mut model = OpenAi::compatible(&url, &env::required("MODEL", "it is the model's name")?)?;
    if let Some(key) = env::variable("MODEL_KEY")? {
        model = model.key(key)?;
    }
    let address = env::variable("LISTEN")?.unwrap_or("127.0.0.1:8080".into());
    help_desk::bot(PostgresStore::connect(&database).await?, model)
        .config(Config::new().listen(address))
        .transport(Telegram::from_env()?)
        .plugin(Admin::from_env())
        .run()
        .await?;
    Ok(())
}
