use botmesh_core::prelude::*;

struct Shop;

async fn hello(_ctx: Ctx<Shop>) -> Outcome {
    Ok(())
}

fn main() {
    let _ = Bot::builder(MemoryStore::new()).when("hi", hello);
}
