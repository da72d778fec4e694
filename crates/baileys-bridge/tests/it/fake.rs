//! This end of the sidecar's fake socket, and a server of files.

use std::{path::Path, sync::Arc, time::Duration};

use botmesh_baileys_bridge::Baileys;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader},
    net::{TcpListener, TcpStream},
    sync::{Mutex, mpsc, watch},
    time::timeout,
};

pub(crate) const LID: &str = "555@lid";
pub(crate) const PHONE: &str = "12025550123@s.whatsapp.net";
pub(crate) const GROUP: &str = "1203630001@g.us";

/// A list that grows, and can be waited on.
#[derive(Clone)]
pub(crate) struct Log<T>(watch::Sender<Vec<T>>);

impl<T> Default for Log<T> {
    fn default() -> Self {
        Self(watch::Sender::default())
    }
}

impl<T: Clone + std::fmt::Debug> Log<T> {
    pub(crate) fn push(&self, item: T) {
        self.0.send_modify(|all| all.push(item));
    }

    pub(crate) fn all(&self) -> Vec<T> {
        self.0.borrow().clone()
    }

    /// Waits until `count` items match, and returns all that do.
    pub(crate) async fn matching(&self, count: usize, is_it: impl Fn(&T) -> bool) -> Vec<T> {
        let mut changes = self.0.subscribe();
        let enough = changes.wait_for(|all| all.iter().filter(|it| is_it(it)).count() >= count);
        let is_late = timeout(Duration::from_secs(40), enough).await.is_err();
        assert!(!is_late, "expected {count} matching among {:#?}", self.all());
        self.all().into_iter().filter(is_it).collect()
    }

    pub(crate) async fn at_least(&self, count: usize) -> Vec<T> {
        self.matching(count, |_| true).await
    }
}

/// Installed once, under the target folder, and pointed at loopback.
pub(crate) fn baileys(url: String, module: Option<&Path>) -> Baileys {
    Baileys::new("my-bot")
        .cache_dir(Path::new(env!("CARGO_TARGET_TMPDIR")).join("baileys"))
        .pair_in_terminal(false)
        .for_tests(url, module.map(Into::into))
}

pub(crate) struct Fake {
    pub(crate) port: u16,
    pub(crate) seen: Log<Value>,
    orders: mpsc::UnboundedSender<Value>,
}

type Orders = Arc<Mutex<mpsc::UnboundedReceiver<Value>>>;

impl Fake {
    pub(crate) async fn start() -> Self {
        Self::start_as(true).await
    }

    pub(crate) async fn start_as(pairs_itself: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (orders, queue) = mpsc::unbounded_channel();
        let fake =
            Self { port: listener.local_addr().unwrap().port(), seen: Log::default(), orders };
        let (seen, queue) = (fake.seen.clone(), Arc::new(Mutex::new(queue)));
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serve(stream, seen.clone(), queue.clone(), pairs_itself));
            }
        });
        fake.baileys().install().await.unwrap();
        fake
    }

    pub(crate) fn baileys(&self) -> Baileys {
        let module = Path::new(env!("CARGO_MANIFEST_DIR")).join("sidecar/test/fake.js");
        baileys(format!("ws://127.0.0.1:{}", self.port), Some(&module))
    }

    pub(crate) fn order(&self, action: &str, mut order: Value) {
        order["action"] = action.into();
        self.orders.send(order).unwrap();
    }

    /// Returns once the socket has done it.
    pub(crate) async fn have(&self, action: &str, order: Value) {
        let is_done = |it: &Value| it["saw"] == "done" && it["action"] == action;
        let before = self.seen.matching(0, is_done).await.len();
        self.order(action, order);
        self.seen.matching(before + 1, is_done).await;
    }

    pub(crate) fn deliver(&self, key: Value, message: Value) {
        self.order("deliver", json!({ "key": key, "message": message }));
    }

    pub(crate) fn say(&self, id: &str, text: &str) {
        self.deliver(direct(id), json!({ "conversation": text }));
    }

    pub(crate) fn emit(&self, event: &str, data: Value) {
        self.order("emit", json!({ "event": event, "data": data }));
    }

    pub(crate) async fn saw(&self, count: usize, what: &str) -> Vec<Value> {
        self.seen.matching(count, |it| it["saw"] == what).await
    }

    pub(crate) async fn texts(&self, count: usize) -> Vec<String> {
        let text = |it: &Value| Some(it["message"]["extendedTextMessage"]["text"].as_str()?.into());
        self.saw(count, "sent").await.iter().filter_map(text).collect()
    }
}

pub(crate) fn direct(id: &str) -> Value {
    json!({ "id": id, "remoteJid": LID, "remoteJidAlt": PHONE })
}

pub(crate) fn in_group(id: &str) -> Value {
    json!({ "id": id, "remoteJid": GROUP, "participant": LID, "participantAlt": PHONE })
}

async fn serve(
    stream: TcpStream,
    seen: Log<Value>,
    orders: Orders,
    pairs_itself: bool,
) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let (input, mut output) = stream.into_split();
    let mut lines = BufReader::new(input).lines();
    let first = lines.next_line().await.ok()??;
    if let Some(request) = first.strip_prefix("GET ") {
        while !lines.next_line().await.ok()??.is_empty() {}
        let path = request.split(' ').next()?;
        let file = seen.all().into_iter().find(|it| it["path"] == path);
        let (status, body) = match file {
            Some(file) => ("200 OK", hex::decode(file["hex"].as_str()?).ok()?),
            None if path == "/to-file" => ("302 Found\r\nlocation: file:///absent", Vec::new()),
            None => ("404 Not Found", Vec::new()),
        };
        output.write_all(format!("HTTP/1.0 {status}\r\n\r\n").as_bytes()).await.ok()?;
        return output.write_all(&body).await.ok();
    }
    seen.push(serde_json::from_str(&first).ok()?);
    let mut order = json!({ "pairsItself": pairs_itself });
    'process: while output.write_all(format!("{order}\n").as_bytes()).await.is_ok() {
        order = loop {
            tokio::select! {
                biased;
                line = lines.next_line() => match line {
                    Ok(Some(line)) => serde_json::from_str(&line).into_iter().for_each(|it| seen.push(it)),
                    _ => break 'process,
                },
                order = async { orders.lock().await.recv().await } => break order?,
            }
        };
    }
    seen.push(json!({ "saw": "exit" }));
    None
}
