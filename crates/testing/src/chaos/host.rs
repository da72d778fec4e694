//! The way from a transport to the engine, on which events are repeated and held back.

use std::{sync::Arc, time::Duration};

use botmesh_spi::{Event, Host};

use super::{Chaos, Fault};
use crate::tapped_host::{Answer, Tap};

const LATEST_DUPLICATE: Duration = Duration::from_secs(3);
const LONGEST_HOLD: Duration = Duration::from_secs(1);

/// How often an event that the bot refuses is offered again, a second apart.
const REDELIVERIES: u32 = 600;

impl Tap for Chaos {
    fn admit<'a>(&'a self, engine: &'a Arc<dyn Host>, events: Vec<Event>) -> Answer<'a, ()> {
        Box::pin(async {
            if self.roll(|it| it == Fault::Duplicate).is_some() {
                self.deliver_within(LATEST_DUPLICATE, engine, events.clone());
            }
            if self.roll(|it| it == Fault::Reorder).is_some() {
                self.deliver_within(LONGEST_HOLD, engine, events);
                return Ok(());
            }
            self.lag().await;
            engine.admit(events).await
        })
    }
}

impl Chaos {
    /// Takes the platform's place, so it does not give up when the bot is down.
    fn deliver_within(&self, most: Duration, engine: &Arc<dyn Host>, events: Vec<Event>) {
        let (chaos, engine) = (self.clone(), engine.clone());
        tokio::spawn(async move {
            chaos.pause(most).await;
            for _ in 0..REDELIVERIES {
                if engine.admit(events.clone()).await.is_ok() {
                    break;
                }
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        });
    }
}
