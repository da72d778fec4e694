//! Passwords, users and TLS.

use botmesh_spi::store::Store;
use botmesh_store_redis::{ConnectError, RedisOptions, RedisStore};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use test_servers::{Server, free_port};

use crate::support::{LONG, Listener, ask, head, put, version};

async fn use_every_connection(store: &RedisStore) {
    let _ = put(store, head("a"), 1).await.unwrap();
    assert_eq!(version(store, head("a")).await.unwrap(), Some(1));
    let coordinator = store.coordinator().unwrap();
    assert_eq!(coordinator.join(1, LONG).await.unwrap().alive, [1]);
    Listener::start(&coordinator).await;
}

async fn refusal(url: &str) -> String {
    let error = RedisStore::connect(url).await.unwrap_err();
    assert!(!format!("{error} {error:?}").contains("sesame"), "{error:?}");
    error.to_string()
}

fn url_as(server: &Server, who: &str) -> String {
    server.url().replace("//", &format!("//{who}@"))
}

#[tokio::test]
async fn a_password_is_used_and_never_shown() {
    let server = Server::redis(&["--requirepass", "open/sesame"]);
    let wrong = refusal(&url_as(&server, ":shut-sesame")).await;
    assert!(wrong.contains("the password is wrong"), "{wrong}");
    let missing = refusal(&server.url()).await;
    assert!(missing.contains("needs a password"), "{missing}");
    let unescaped = refusal(&url_as(&server, ":open/sesame")).await;
    assert!(unescaped.contains("URL"), "{unescaped}");

    let store = RedisStore::connect(&url_as(&server, ":open%2Fsesame")).await.unwrap();
    use_every_connection(&store).await;
    assert!(!format!("{store:?}").contains("sesame"));
}

#[tokio::test]
async fn a_password_that_the_server_quotes_is_not_shown() {
    let server = Server::redis(&["--rename-command", "HELLO", ""]);
    refusal(&url_as(&server, ":sesame")).await;
}

#[tokio::test]
async fn a_user_needs_only_the_prefix_and_nothing_dangerous_but_info() {
    let server = Server::redis(&[]);
    let rules = "ACL SETUSER bot on >sesame ~botmesh/* &botmesh/* +@all -@dangerous +info";
    ask::<()>(&server, &rules.split(' ').collect::<Vec<_>>());
    use_every_connection(&RedisStore::connect(&url_as(&server, "bot:sesame")).await.unwrap()).await;
}

#[tokio::test]
async fn tls_trusts_only_the_given_authority() {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, "test authority");
    let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    let certificate = params.signed_by(&key, &authority).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("server.pem");
    std::fs::write(&file, certificate.pem() + &key.serialize_pem()).unwrap();
    let (file, port) = (file.to_str().unwrap(), free_port().to_string());
    let files = ["--tls-cert-file", file, "--tls-key-file", file];
    let server =
        Server::redis(&[["--tls-port", &port, "--tls-auth-clients", "no"], files].concat());

    let url = format!("rediss://127.0.0.1:{port}");
    let untrusted = refusal(&url).await;
    assert!(untrusted.contains("certificate"), "{untrusted}");
    let options = RedisOptions::new().ca_pem(authority.pem());
    use_every_connection(&RedisStore::connect_with(&url, options.clone()).await.unwrap()).await;
    ask::<()>(&server, &["CONFIG", "SET", "tls-protocols", "TLSv1.2"]);
    RedisStore::connect_with(&url, options.clone()).await.unwrap();
    let in_the_clear = RedisStore::connect_with(&server.url(), options).await;
    assert!(matches!(in_the_clear, Err(ConnectError::Invalid(_))), "{in_the_clear:?}");
}
