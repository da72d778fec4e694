use botmesh_webchat::WebChat;

use crate::support::{GIF, Server, status, text};

#[tokio::test]
async fn an_image_goes_both_ways_and_only_to_its_own_visitor() {
    let server = Server::start(WebChat::new()).await;
    let (visitor, stranger) = (server.visitor().await, server.visitor().await);
    let mut events = visitor.follow(0).await;
    assert_eq!(visitor.upload("a", GIF).await, 204);
    assert_eq!(visitor.upload("a", GIF).await, 204);

    let (upload, reply) = (events.next().await.unwrap(), events.next().await.unwrap());
    assert_eq!(text(&reply), "yours");
    for message in [upload, reply] {
        let endpoint = format!("images/{}", message["image"]["file"].as_str().unwrap());
        assert_eq!(status(stranger.get(&endpoint)).await, 404);

        let response = visitor.get(&endpoint).send().await.unwrap();
        // It was declared as a PNG.
        assert_eq!(response.headers()["content-type"], "image/gif");
        assert_eq!(response.headers()["x-content-type-options"], "nosniff");
        assert_eq!(response.headers()["content-security-policy"], "default-src 'none'; sandbox");
        assert_eq!(response.bytes().await.unwrap(), GIF);
    }
}

#[tokio::test]
async fn an_upload_is_a_raster_image_within_the_limit() {
    let server = Server::start(WebChat::new()).await;
    let visitor = server.visitor().await;
    for other in ["", "<html><script></script></html>", "<svg xmlns='http://www.w3.org/2000/svg'/>"]
    {
        assert_eq!(visitor.upload("a", other).await, 415, "{other}");
    }
    assert_eq!(visitor.upload("a", [GIF, &vec![0; 3 << 20]].concat()).await, 413);
    assert_eq!(visitor.upload("", GIF).await, 400);
    assert!(visitor.history().await.is_empty());
}

#[tokio::test]
async fn a_download_keeps_to_the_bots_cap() {
    let server = Server::start(WebChat::new()).await;
    let visitor = server.visitor().await;
    assert_eq!(visitor.upload("a", [GIF, b"!"].concat()).await, 204);
    assert_eq!(text(&visitor.follow(0).await.reply().await), "too large");
}

#[tokio::test]
async fn the_signing_key_is_not_an_image() {
    let server = Server::start(WebChat::new()).await;
    assert_eq!(status(server.visitor().await.get("images/signing-key")).await, 404);
}
