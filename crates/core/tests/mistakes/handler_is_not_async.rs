use botmesh_core::prelude::*;

fn hello(_ctx: Ctx) -> Outcome {
    Ok(())
}

fn main() {
    let _ = Bot::builder(MemoryStore::new()).when("hi", hello);
}
