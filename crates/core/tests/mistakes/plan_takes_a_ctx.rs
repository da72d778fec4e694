use botmesh_core::prelude::*;

async fn think(_ctx: Ctx) -> Outcome {
    Ok(())
}

fn main() {
    let _ = Bot::builder(MemoryStore::new()).on_message(plan(think).act(async |_, ()| Ok(())));
}
