//! Discord, which would give every event to each replica that connected.

use fake_discord::FakeDiscord;
use test_servers::Server;

use super::{
    cluster::{self, SHORT_LEASE},
    polling::leader,
};
use crate::discord::{expect_only, point_at, say};

on_each_server!(replicas_answer_once_and_pass_one_session_on);

async fn replicas_answer_once_and_pass_one_session_on(server: &mut Server) {
    let discord = FakeDiscord::start().await;
    let mut replicas: Vec<_> = cluster::prepare::<3>(server, &[SHORT_LEASE]).await.into();
    replicas.iter_mut().for_each(|replica| point_at(&discord, replica));
    cluster::resume(&mut replicas).await;
    let first = leader(&mut replicas).await;
    discord.wait_for_sessions(1).await;
    say(&discord, "count");
    expect_only(&discord, &["count 1"]).await;

    first.kill();
    say(&discord, "count");
    expect_only(&discord, &["count 2"]).await;

    cluster::stop(&leader(&mut replicas).await).await;
    say(&discord, "count");
    expect_only(&discord, &["count 3"]).await;
    assert_eq!((discord.identifies(), discord.sessions().len()), (1, 1));
}
