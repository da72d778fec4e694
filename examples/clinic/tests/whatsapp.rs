//! The clinic on the real transport and SQLite, against a fake Graph API on loopback.

use botmesh_core::prelude::*;
use botmesh_meta::{App, WhatsApp};
use botmesh_store_sql::SqliteStore;
use fake_graph::{
    Account, FakeGraph,
    webhook::{signed_post, whatsapp},
};
use serde_json::{Value, json};

const NUMBER: &str = "1001";
const PATIENT: &str = "12025550101";

async fn clinic(graph: &FakeGraph, folder: &tempfile::TempDir) -> Outcome<Builder> {
    let whatsapp = WhatsApp::new(App::new("secret", "verify")?, NUMBER, "token")?;
    Ok(clinic::bot(SqliteStore::open(folder.path().join("clinic.db")).await?)
        .transport(whatsapp.api_url(graph.url())?)
        .config(Config::new().listen("127.0.0.1:0").quiet_window("0s")))
}

async fn post(bot: &Bot, message: Value) -> Outcome {
    let url = format!("http://{}/webhooks/whatsapp", bot.local_addr().ok_or("not listening")?);
    let body = whatsapp::envelope([whatsapp::entry("1", [whatsapp::change(NUMBER, [message])])]);
    let client = reqwest::Client::builder().no_proxy().build()?;
    client.execute(signed_post(&url, "secret", &body).try_into()?).await?.error_for_status()?;
    Ok(())
}

/// Taps what is at this place in the next question, and returns its id.
async fn pick(bot: &Bot, graph: &FakeGraph, kind: &str, place: &str) -> Outcome<String> {
    let question = graph.next_message(PATIENT).await.body;
    let choice = question["interactive"]["action"].pointer(place).ok_or("no such choice")?;
    let tap = json!({ "type": kind, kind: choice });
    post(bot, whatsapp::message(&format!("wamid.{place}"), PATIENT, "interactive", tap)).await?;
    Ok(choice["id"].as_str().ok_or("no id")?.to_owned())
}

#[tokio::test]
async fn a_visit_is_booked_and_its_reminder_goes_as_a_template() -> Outcome {
    let (graph, folder) = (FakeGraph::start().await, tempfile::tempdir()?);
    graph.add_account(Account::whatsapp(NUMBER, "token"));
    let bot = clinic(&graph, &folder).await?.build()?;
    bot.start().await?;

    post(&bot, whatsapp::text("wamid.book", PATIENT, "book")).await?;
    pick(&bot, &graph, "button_reply", "/buttons/1/reply").await?;
    let day = pick(&bot, &graph, "list_reply", "/sections/0/rows/3").await?;
    pick(&bot, &graph, "list_reply", "/sections/0/rows/1").await?;
    let day: jiff::civil::Date = day.parse()?;
    let visit = format!("Vaccination on {} at 10:00", day.strftime("%a %-d %b"));
    assert_eq!(graph.next_message(PATIENT).await.text(), format!("Booked: {visit}."));
    bot.stop().await;
    drop(bot);

    graph.close_window(PATIENT);
    let eve = Timestamp::from_secs(day.in_tz("Europe/London")?.timestamp().as_second());
    let bot = clinic(&graph, &folder).await?.clock_at(eve).build()?;
    bot.start().await?;
    let template = &graph.next_message(PATIENT).await.body["template"];
    assert_eq!(template["name"], "visit_reminder");
    assert_eq!(template["components"][0]["parameters"][0]["text"], visit);
    bot.stop().await;
    graph.assert_no_violations();
    Ok(())
}
