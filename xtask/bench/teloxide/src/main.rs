//! An echo bot on teloxide's dispatcher and webhook, with refbot's allocator, runtime and
//! variables.

use std::{env::var, error::Error};

use axum::serve::ListenerExt as _;
use teloxide::{prelude::*, update_listeners::webhooks};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let bot = Bot::new(var("TELEGRAM_TOKEN")?).set_api_url(var("TELEGRAM_API_URL")?.parse()?);
    let address = var("LISTEN")?.parse()?;
    let url = format!("http://{address}/webhooks/telegram").parse()?;
    let options =
        webhooks::Options::new(address, url).secret_token(var("TELEGRAM_WEBHOOK_SECRET")?);
    let (updates, _stopped, router) = webhooks::axum_no_setup(options);
    let listener = tokio::net::TcpListener::bind(address).await?;
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, router).into_future());

    Dispatcher::builder(bot, Update::filter_message().endpoint(echo))
        .build()
        .dispatch_with_listener(updates, LoggingErrorHandler::new())
        .await;
    Ok(())
}

async fn echo(bot: Bot, message: Message) -> ResponseResult<()> {
    if let Some(text) = message.text() {
        bot.send_message(message.chat.id, format!("echo: {text}")).await?;
    }
    Ok(())
}
