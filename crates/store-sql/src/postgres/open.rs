//! Reading the URL, checking the server and migrating the database.

use std::{error::Error, sync::Arc, time::Duration};

use sqlx::{ConnectOptions as _, Row as _, postgres::PgConnectOptions};

use super::{
    link::{Link, only},
    locks,
};
use crate::open::{Migration, OpenError, check_name};

const MIGRATIONS: [Migration; 3] = [
    (1, "records", include_str!("../../migrations/postgres/1_records.sql")),
    (2, "replicas", include_str!("../../migrations/postgres/2_replicas.sql")),
    (3, "views", include_str!("../../migrations/postgres/3_views.sql")),
];

const LATEST: i64 = MIGRATIONS[MIGRATIONS.len() - 1].0;

/// The first to sort incrementally, and to time each statement of a script by itself.
const OLDEST_SERVER: i32 = 13;

type Cause = Box<dyn Error + Send + Sync>;

pub(super) async fn open(url: &str, bot: &str) -> Result<(Arc<PgConnectOptions>, Link), OpenError> {
    check_name(bot)?;
    let options = parse(url)
        .map_err(|cause| OpenError::Unusable { database: "the PostgreSQL URL".into(), cause })?;
    let host =
        options.get_socket().map_or(options.get_host().into(), |path| path.to_string_lossy());
    let name = options.get_database().unwrap_or(options.get_username());
    let database = format!("the PostgreSQL database {name:?} at {host}:{}", options.get_port());

    let options = Arc::new(options);
    let mut link = Link::new(&options);
    match set_up(&mut link).await {
        Ok(..=LATEST) => Ok((options, link)),
        Ok(_) => Err(OpenError::Newer(database)),
        Err(cause) => Err(OpenError::Unusable { database, cause }),
    }
}

/// No error quotes the URL, and it is refused where a password would be taken for something else.
fn parse(url: &str) -> Result<PgConnectOptions, Cause> {
    let Some(("postgres" | "postgresql", rest)) = url.split_once("://") else {
        return Err("it has to look like postgres://user:password@host/database".into());
    };
    let tail = rest.find(['/', '?', '#']).map_or("", |end| &rest[end..]);
    if tail.contains('@') {
        return Err(
            "percent-encode each `/`, `?`, `#` and `@` in its password and parameters".into()
        );
    }
    // sqlx logs the value of a parameter that it does not know.
    let mut names = tail.split(['?', '&']).skip(1).filter_map(|pair| pair.split('=').next());
    if names.any(|name| name != "password" && name.to_lowercase().contains("password")) {
        return Err("the only parameter that takes a password is `password`".into());
    }
    let mut options = url.parse::<PgConnectOptions>()?;
    if options.get_application_name().is_none() {
        options = options.application_name("botmesh");
    }
    // PgBouncer refuses a client that sets `extra_float_digits`.
    Ok(options.extra_float_digits(None).disable_statement_logging())
}

/// Returns the version that the database is left at.
async fn set_up(link: &mut Link) -> Result<i64, Cause> {
    let facts = "SELECT current_setting('server_version_num')::int / 10000, \
                 current_setting('server_encoding'), to_regclass('botmesh_migrations') IS NOT NULL";
    let rows = link.run(facts).await?;
    let facts = only(&rows)?;
    let (server, encoding): (i32, &str) = (facts.try_get(0)?, facts.try_get(1)?);
    if server < OLDEST_SERVER {
        return Err(format!(
            "it runs version {server}, and the oldest that will do is {OLDEST_SERVER}"
        )
        .into());
    }
    if encoding != "UTF8" {
        return Err(format!("its encoding is {encoding}: create it with ENCODING 'UTF8'").into());
    }
    // With nothing to migrate, no right to create is needed.
    let version = "SELECT coalesce(max(version), 0) FROM botmesh_migrations";
    if facts.try_get(2)? {
        let found = only(&link.run(version).await?)?.try_get(0)?;
        if found >= LATEST {
            return Ok(found);
        }
    }
    let rows = link.run_within(Duration::from_mins(10), &(migration() + version)).await?;
    Ok(only(&rows)?.try_get(0)?)
}

/// One script, where sqlx's migrator would hold a session's lock across round trips.
fn migration() -> String {
    let steps = MIGRATIONS.map(|(version, name, sql)| {
        format!(
            "INSERT INTO botmesh_migrations VALUES ({version}, '{name}') ON CONFLICT DO NOTHING;
             IF FOUND THEN EXECUTE $step${sql}$step$; END IF;"
        )
    });
    format!(
        "SELECT pg_advisory_xact_lock({});
         CREATE TABLE IF NOT EXISTS botmesh_migrations (
             version bigint PRIMARY KEY,
             description text NOT NULL,
             installed_on timestamptz NOT NULL DEFAULT now()
         );
         DO $steps$ BEGIN {} END $steps$;",
        locks::number("", "migrations"),
        steps.concat(),
    )
}
