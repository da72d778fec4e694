use botmesh_core::prelude::*;

async fn both(mut c: Conversation) -> Outcome {
    let (name, city) = (c.ask("name", "Name?"), c.ask("city", "City?"));
    let _ = (name.await, city.await);
    Ok(())
}

fn main() {
    let _ = Bot::builder(MemoryStore::new()).conversation(conversation("both", both));
}
