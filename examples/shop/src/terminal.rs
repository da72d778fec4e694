//! The terminal that the shop runs in, which is also the staff's desk.

use botmesh_core::prelude::*;
use shop::Desk;
use tokio::sync::mpsc;

pub(crate) async fn report(bot: Bot, event: Event) -> Outcome {
    if let Some(news) = Desk::news(&event) {
        println!("{news}");
    }
    if let (Event::Ready, Some(address)) = (event, bot.local_addr()) {
        println!("Chat with the shop at http://{address}/chat");
        println!("This terminal is the staff's desk. Type /list to see who wants a person.");
        tokio::spawn(attend(Desk::new(bot)));
    }
    Ok(())
}

async fn attend(mut desk: Desk) {
    // A thread of its own, as the runtime would wait for a blocked read before exiting.
    let (typed, mut lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        std::io::stdin()
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| typed.blocking_send(line))
    });
    while let Some(line) = lines.recv().await {
        println!("{}", desk.enter(&line).await.unwrap_or_else(|error| format!("Failed: {error}")));
    }
}
