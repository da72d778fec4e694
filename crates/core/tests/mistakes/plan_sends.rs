use botmesh_core::prelude::*;

async fn think(turn: Turn) -> Outcome {
    turn.reply("One moment").await?;
    Ok(())
}

fn main() {
    let _ = Bot::builder(MemoryStore::new()).on_message(plan(think).act(async |_, ()| Ok(())));
}
