//! Tells a platform when a plugin has brought or taken a command.

use botmesh_spi::ErrorClass;

use super::{Channel, Engine};

pub(super) async fn keep_current(engine: &Engine, channel: &Channel) {
    let mut listed = Some(channel.first_menu.clone());
    loop {
        let rewired = engine.bot.0.rewired.notified();
        let menu = engine.bot.wiring().menu();
        if listed.as_ref() != Some(&menu)
            && let Err(error) = channel.transport.set_commands(&menu).await
        {
            let may_pass = !matches!(error.class(), ErrorClass::Permanent(_));
            channel.host.report(error);
            if may_pass {
                // It may have got through, so there is no knowing what the platform has.
                listed = None;
                tokio::time::sleep(engine.settings().retry_max).await;
                continue;
            }
        }
        listed = Some(menu);
        rewired.await;
    }
}
