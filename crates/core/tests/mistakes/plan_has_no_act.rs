use botmesh_core::prelude::*;

async fn think(_turn: Turn) -> Outcome {
    Ok(())
}

fn main() {
    let _ = Bot::builder(MemoryStore::new()).on_message(plan(think));
}
