use std::{io, sync::Arc};

use botmesh_core::{MediaKind, prelude::*};
use botmesh_testing::TestBot;
use botmesh_voice::{OpenAiAudio, Speaker, SpokenReplies, Transcriber, VoiceNotes};
use parking_lot::Mutex;
use serde_json::json;

use crate::{fake_openai::*, support::*};

async fn error(client: &OpenAiAudio, recording: &'static [u8]) -> String {
    client.transcribe(recording.into()).await.unwrap_err().to_string()
}

#[tokio::test]
async fn requests_have_the_fields_that_the_api_describes() {
    let fake = FakeOpenAi::start().await;
    let tuned = (OpenAiAudio::at(&format!("{}/", fake.url)).unwrap().key(format!("{KEY}\n")))
        .transcription_model("gpt-4o-transcribe")
        .language("es")
        .prompt("Lamps")
        .speech_model("tts-1-hd")
        .voice("nova");
    for (client, file) in [(fake.client(), OGG), (tuned, M4A)] {
        assert_eq!(client.transcribe(file.into()).await.unwrap(), WORDS);
        assert_eq!(client.speak("¡Hola!").await.unwrap(), OGG);
    }
    let expected = json!([
        {"model": "whisper-1", "response_format": "json", "file": "note.ogg"},
        {"model": "tts-1", "voice": "alloy", "input": "¡Hola!", "response_format": "opus"},
        {
            "model": "gpt-4o-transcribe", "response_format": "json", "file": "note.m4a",
            "language": "es", "prompt": "Lamps",
        },
        {"model": "tts-1-hd", "voice": "nova", "input": "¡Hola!", "response_format": "opus"},
    ]);
    assert_eq!(json!(fake.state.lock().accepted), expected);
}

#[tokio::test]
async fn a_request_that_is_refused_is_not_repeated() {
    let fake = FakeOpenAi::start().await;
    assert!(error(&fake.client(), b"not sound").await.contains("400"));
    assert!(error(&fake.client().language("es-MX"), OGG).await.contains("400"));
    assert!(error(&OpenAiAudio::at(&fake.url).unwrap(), OGG).await.contains("401"));
    assert!(fake.client().speak(&"a".repeat(4097)).await.is_err());
    assert_eq!(fake.state.lock().requests, 4);
}

#[tokio::test]
async fn a_busy_server_is_tried_once_more() {
    let fake = FakeOpenAi::start().await;
    fake.answer_next(429, "");
    assert_eq!(fake.client().transcribe(OGG.into()).await.unwrap(), WORDS);
    fake.answer_next(500, "");
    fake.answer_next(503, "");
    assert!(error(&fake.client(), OGG).await.contains("503"));
    assert_eq!(fake.state.lock().requests, 4);
}

#[tokio::test]
async fn an_answer_that_is_huge_or_of_another_kind_is_an_error() {
    let fake = FakeOpenAi::start().await;
    fake.answer_next(200, json!({"text": "a".repeat(1 << 20)}).to_string());
    assert!(error(&fake.client(), OGG).await.contains("too large"));
    fake.answer_next(200, "<html>");
    assert!(error(&fake.client(), OGG).await.contains("not a transcription"));
    fake.answer_next(200, "ID3");
    assert!(fake.client().speak("hi").await.unwrap_err().to_string().contains("not an Ogg"));
}

#[test]
fn a_url_needs_its_scheme() {
    for url in ["localhost:8000/v1", "", "ftp://127.0.0.1"] {
        let error = OpenAiAudio::at(url).unwrap_err().to_string();
        assert_eq!(error, "the audio server's URL must be like `http://127.0.0.1:8000/v1`");
    }
}

#[derive(Clone, Default)]
struct Logs(Arc<Mutex<Vec<u8>>>);

impl io::Write for Logs {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn a_note_is_answered_aloud_and_neither_the_key_nor_the_words_are_logged() {
    // A subscriber for this thread alone would miss events that other tests' threads met first.
    let logs = Logs::default();
    let writer = logs.clone();
    let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE);
    subscriber.with_writer(move || writer.clone()).init();

    let fake = FakeOpenAi::start().await;
    let (notes, replies) = (VoiceNotes::new(fake.client()), SpokenReplies::new(fake.client()));
    tracing::info!(?notes, ?replies, client = ?fake.client());
    let bot = (Bot::builder(MemoryStore::new()).config(Config::new().quiet_window("0s")))
        .plugin(notes)
        .plugin(replies.when(|turn| !turn.text().is_empty()))
        .when(Trigger::predicate(|turn: &Turn| !turn.text().is_empty()), async |ctx: Ctx| {
            Ok(ctx.reply(ctx.text()).await?)
        });
    let test = TestBot::start(bot).await;
    let customer = test.user("customer");
    customer.attach(MediaKind::Voice, OGG, "").await;
    customer.expect(WORDS).await;
    let spoken = customer.reply().await.content;
    assert!(matches!(spoken, Content::Media(it) if it.source == Source::bytes(OGG)));

    for (status, body) in [(401, json!({"error": {"message": KEY}})), (200, json!(WORDS))] {
        fake.answer_next(status, body.to_string());
        customer.attach(MediaKind::Voice, OGG, "").await;
        customer.expect(UNCLEAR).await;
    }
    tracing::info!(rows = ?test.bot().transcript(&customer.chat(), None, 10).await);
    let logs = String::from_utf8(logs.0.lock().clone()).unwrap();
    assert!(logs.contains("answered 401") && logs.contains("not a transcription"));
    assert_eq!(logs.lines().find(|line| line.contains(KEY) || line.contains(WORDS)), None);
}
