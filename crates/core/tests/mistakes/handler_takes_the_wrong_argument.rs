use botmesh_core::prelude::*;

async fn hello(_text: String) -> Outcome {
    Ok(())
}

fn main() {
    let _ = Bot::builder(MemoryStore::new()).when("hi", hello);
}
