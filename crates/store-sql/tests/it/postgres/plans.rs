//! A session plans each query once, whatever the table then holds.

use test_servers::Server;

use super::{connect, session, sql};

#[tokio::test]
async fn listing_chats_reads_no_transcripts_though_it_was_planned_for_an_empty_table() {
    let server = Server::postgres(&[]);
    connect(&server).await;
    let db = &mut session(&server).await;
    let list = "SELECT owner FROM botmesh_keys('default', 'chat', '', 0, '', '', 500)";
    sql(db, "VACUUM ANALYZE").await;
    sql(db, list).await;
    let fill = "INSERT INTO botmesh_records SELECT seq, 1, NULL, 'default', \
                CASE seq WHEN 0 THEN 'chat' ELSE 'message' END, chat, '', '', '', '{}' \
                FROM generate_series(1, 3) AS chat, generate_series(0, 10000) AS seq";
    sql(db, fill).await;
    assert_eq!(sql(db, list).await, ["1", "2", "3"]);

    let plan = sql(db, &format!("EXPLAIN (ANALYZE, BUFFERS) {list}")).await.join(" ");
    let pages = plan.split("shared hit=").nth(1).and_then(|rest| rest.split(' ').next());
    assert!(pages.unwrap().parse::<u32>().unwrap() < 30, "{plan}");
}
