//! Electing the one replica that runs a transport which allows one connection.
//!
//! The leader's number is a record in the store, and is taken over as a chat is. The leader alone
//! holds that transport's chats, so what other replicas send reaches it through their outboxes.

use std::sync::Arc;

use botmesh_spi::{
    Id,
    store::{Batch, Body, Key, Kind, Record, StoreError, Written},
};

use super::{Cluster, Tenure};
use crate::engine::{Channel, Engine, read, sweeper::POLL};

/// Has a transport receive until the bot closes, or for as long as this replica is its leader.
pub(in crate::engine) async fn receive(engine: &Engine, channel: &Channel) {
    let receive = || {
        channel.transport.receive(&channel.host, Box::pin(engine.closing.clone().cancelled_owned()))
    };
    let Some(cluster) = engine.cluster.as_ref().filter(|_| channel.is_exclusive) else {
        return receive().await;
    };
    let account = engine.channels[channel.index].1.keys().min().unwrap_or(&Id::EMPTY).clone();
    let key = Key::named(&Id::EMPTY, Kind::Setting, format!("leader:{}/{account}", channel.name));
    while let Some(tenure) = engine.closing.run_until_cancelled(win(engine, cluster, &key)).await {
        tracing::info!(transport = %channel.name, "this replica now runs the transport");
        tenure.lead(channel);
        let lead = async {
            receive().await;
            engine.closing.cancelled().await;
            // The next leader need not wait for this one's last turns. If this fails, it has to.
            let mut resign = Batch::default();
            resign.expect(key.clone(), tenure.number).delete(key.clone());
            let _ = engine.store().write(resign).await;
        };
        tenure.ended.run_until_cancelled(lead).await;
    }
}

async fn win(engine: &Engine, cluster: &Cluster, key: &Key) -> Arc<Tenure> {
    loop {
        let tenure = engine.tenure();
        match stand(engine, cluster, &tenure, key).await {
            Ok(true) if tenure.is_valid() => return tenure,
            Ok(_) => {}
            Err(err) => tracing::debug!(%err, "cannot stand for election"),
        }
        tokio::time::sleep(POLL).await;
    }
}

/// Returns whether this tenure is the leader's.
async fn stand(
    engine: &Engine,
    cluster: &Cluster,
    tenure: &Tenure,
    key: &Key,
) -> Result<bool, StoreError> {
    let (leader, version) = read::value::<u64>(engine.store(), key.clone()).await?.unzip();
    let Some(own) = tenure.number.filter(|_| tenure.is_valid()) else { return Ok(false) };
    if let Some(leader) = leader
        && (leader == own || cluster.alive(engine).await?.contains(&leader))
    {
        return Ok(leader == own);
    }
    let mut batch = Batch::default();
    batch.expect(key.clone(), version).put(Record::new(key.clone(), Body::new(own)).version(own));
    Ok(engine.store().write(batch).await? == Written::Applied)
}
