//! The shop's own table. Every query names the customer, so nobody reaches another's order.

use std::{path::Path, sync::mpsc};

use botmesh_core::{Outcome, UserKey};
use serde::{Deserialize, Serialize};
use sqlx::{ConnectOptions, Connection, SqliteConnection, sqlite::SqliteConnectOptions};
use tokio::sync::Mutex;

use crate::Remedy;

/// Every customer's orders, in SQLite.
#[derive(Debug)]
pub struct Orders {
    db: Mutex<SqliteConnection>,
    holds_clock: bool,
}

/// One order.
#[derive(Debug)]
pub struct Order {
    /// Its number.
    pub number: u32,
    /// What is on it.
    pub items: Vec<Item>,
}

/// One line of an order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// What customers call it.
    pub name: String,
    /// What was paid for it.
    pub pence: u32,
    /// How far it has come.
    pub state: State,
}

/// How far an item has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    /// It can still be cancelled.
    Preparing,
    /// It has left the shop.
    Shipped,
    /// It will not be sent.
    Cancelled,
    /// It had shipped, and the customer is sending it back.
    Returning,
}

/// What came of cancelling some items.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cancellation {
    /// Those that this turn cancelled.
    pub cancelled: Vec<Item>,
    /// Those that had shipped, or that another turn had cancelled.
    pub missed: Vec<Item>,
}

impl Orders {
    /// Opens the file, and creates and seeds the table if it is not there.
    pub async fn open(path: impl AsRef<Path>) -> Outcome<Self> {
        Self::connect(SqliteConnectOptions::new().filename(path).create_if_missing(true)).await
    }

    /// A table that lasts as long as this value.
    pub async fn in_memory() -> Outcome<Self> {
        Self::connect("sqlite::memory:".parse()?).await
    }

    async fn connect(options: SqliteConnectOptions) -> Outcome<Self> {
        let mut db = options.connect().await?;
        sqlx::raw_sql(include_str!("orders.sql")).execute(&mut db).await?;
        Ok(Self { db: Mutex::new(db), holds_clock: false })
    }

    /// Makes it usable in tests on tokio's paused clock.
    pub fn holding_the_clock(self) -> Self {
        Self { holds_clock: true, ..self }
    }

    /// SQLite answers from a thread of its own, so a paused clock takes a query for idleness and
    /// jumps to the handler's timeout. It waits for a blocking task, which lasts until this drops.
    fn hold_clock(&self) -> Option<mpsc::Sender<()>> {
        self.holds_clock.then(|| {
            let (hold, held) = mpsc::channel();
            tokio::task::spawn_blocking(move || held.recv());
            hold
        })
    }

    /// Gives a customer their own copy of the sample orders, unless they have it.
    pub async fn give_samples(&self, customer: &UserKey) -> Outcome {
        let _hold = self.hold_clock();
        let copy = sqlx::query(
            "INSERT OR IGNORE INTO order_items (customer, number, name, pence, state)
             SELECT ?, number, name, pence, state FROM order_items WHERE customer = 'sample'",
        );
        copy.bind(customer.to_string()).execute(&mut *self.db.lock().await).await?;
        Ok(())
    }

    /// A customer's orders, newest first.
    pub async fn of(&self, customer: &UserKey) -> Outcome<Vec<Order>> {
        let _hold = self.hold_clock();
        let select = sqlx::query_as(
            "SELECT number, name, pence, iif(remedy IS NULL, state, 'returning')
             FROM order_items LEFT JOIN returns USING (customer, number, name)
             WHERE customer = ? ORDER BY number DESC, name",
        );
        let rows: Vec<(u32, String, u32, String)> =
            select.bind(customer.to_string()).fetch_all(&mut *self.db.lock().await).await?;

        let mut orders: Vec<Order> = Vec::new();
        for (number, name, pence, state) in rows {
            let item = Item { name, pence, state: State::read(&state)? };
            match orders.last_mut() {
                Some(order) if order.number == number => order.items.push(item),
                _ => orders.push(Order { number, items: vec![item] }),
            }
        }
        Ok(orders)
    }

    /// Cancels those of the named items that can still be cancelled.
    ///
    /// A crash can make a turn call this again. With the same `turn_id` it then changes nothing,
    /// and gives the same answer.
    pub async fn cancel(
        &self,
        customer: &UserKey,
        order: u32,
        names: &[String],
        turn_id: &str,
    ) -> Outcome<Cancellation> {
        let _hold = self.hold_clock();
        let mut db = self.db.lock().await;
        let mut transaction = db.begin_with("BEGIN IMMEDIATE").await?;
        let mut outcome = Cancellation::default();
        for name in names {
            let update = sqlx::query_as(
                "UPDATE order_items
                 SET state = iif(state = 'preparing', 'cancelled', state),
                     cancelled_by = iif(state = 'preparing', ?1, cancelled_by)
                 WHERE customer = ?2 AND number = ?3 AND name = ?4
                 RETURNING pence, state, cancelled_by IS ?1",
            );
            let update = update.bind(turn_id).bind(customer.to_string()).bind(order).bind(name);
            let (pence, state, by_this_turn): (u32, String, bool) =
                update.fetch_one(&mut *transaction).await?;
            let list = if by_this_turn { &mut outcome.cancelled } else { &mut outcome.missed };
            list.push(Item { name: name.clone(), pence, state: State::read(&state)? });
        }
        transaction.commit().await?;
        Ok(outcome)
    }

    /// Keeps the photo for an item's return, in place of any earlier one.
    pub async fn keep_photo(
        &self,
        customer: &UserKey,
        order: u32,
        name: &str,
        photo: &[u8],
    ) -> Outcome {
        let _hold = self.hold_clock();
        let insert = sqlx::query("INSERT OR REPLACE INTO return_photos VALUES (?, ?, ?, ?)");
        let insert = insert.bind(customer.to_string()).bind(order).bind(name).bind(photo);
        insert.execute(&mut *self.db.lock().await).await?;
        Ok(())
    }

    /// Books the return of a shipped item, and gives what was paid for it. It gives nothing if the
    /// item has not shipped or another turn has booked it. As with [`cancel`](Self::cancel), a turn
    /// can safely call it again.
    ///
    /// Its photo must have been [kept](Self::keep_photo).
    pub async fn take_back(
        &self,
        customer: &UserKey,
        order: u32,
        name: &str,
        remedy: Remedy,
        turn_id: &str,
    ) -> Outcome<Option<u32>> {
        let _hold = self.hold_clock();
        let mut db = self.db.lock().await;
        let insert = sqlx::query(
            "INSERT OR IGNORE INTO returns (customer, number, name, remedy, photo, booked_by)
             SELECT customer, number, name, ?, photo, ?
             FROM order_items JOIN return_photos USING (customer, number, name)
             WHERE customer = ? AND number = ? AND name = ? AND state = 'shipped'",
        );
        let insert = insert.bind(remedy.key()).bind(turn_id);
        insert.bind(customer.to_string()).bind(order).bind(name).execute(&mut *db).await?;
        let select = sqlx::query_scalar(
            "SELECT pence FROM order_items JOIN returns USING (customer, number, name)
             WHERE customer = ? AND number = ? AND name = ? AND booked_by = ?",
        );
        let select = select.bind(customer.to_string()).bind(order).bind(name).bind(turn_id);
        Ok(select.fetch_optional(&mut *db).await?)
    }
}

/// The names of all the items on these orders.
pub(crate) fn products(orders: &[Order]) -> Vec<&str> {
    orders.iter().flat_map(|order| &order.items).map(|item| item.name.as_str()).collect()
}

impl State {
    /// Its name in the table and in the translations.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Preparing => "preparing",
            Self::Shipped => "shipped",
            Self::Cancelled => "cancelled",
            Self::Returning => "returning",
        }
    }

    fn read(column: &str) -> Outcome<Self> {
        match column {
            "preparing" => Ok(Self::Preparing),
            "shipped" => Ok(Self::Shipped),
            "cancelled" => Ok(Self::Cancelled),
            "returning" => Ok(Self::Returning),
            other => Err(format!("an item is in the unknown state {other:?}").into()),
        }
    }
}
