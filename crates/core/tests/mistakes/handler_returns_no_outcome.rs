use botmesh_core::prelude::*;

async fn hello(_ctx: Ctx) {}

fn main() {
    let _ = Bot::builder(MemoryStore::new()).when("hi", hello);
}
