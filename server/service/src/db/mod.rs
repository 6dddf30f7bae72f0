//! The catalogue's database: SQLite or PostgreSQL under one set of SQL.

mod query;
mod row;

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
pub(crate) use query::sql;
pub use query::{Parameter, Query, Target};
pub use row::{Json, Row, Word, json, word};
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::postgres::PgPoolOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{PgPool, Postgres, SqlSafeStr, Sqlite, SqlitePool};

/// A released one never changes: a change of schema is a new file at the end.
const MIGRATIONS: [&str; 1] = [include_str!("../../migrations/0001_catalogue.sql")];
pub const SCHEMA_VERSION: i64 = MIGRATIONS.len() as i64;
pub const SQLITE_FILE: &str = "catalogue.sqlite";
const CONNECTIONS: u32 = 12;

#[derive(Clone)]
pub enum Db {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

/// Rolls back unless it is committed. Nothing may use the pool while it holds one, since SQLite has one writer.
pub enum Tx {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(sqlx::Transaction<'static, Postgres>),
}

impl Db {
    pub async fn connect(data: &Path, postgres_url: Option<&str>) -> Result<Self> {
        if let Some(url) = postgres_url {
            anyhow::ensure!(url.starts_with("postgres"), "--database takes a URL that starts with postgres://");
            let options = PgPoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(Duration::from_secs(10));
            return Ok(Self::Postgres(options.connect(url).await.context("cannot connect to PostgreSQL")?));
        }
        let file = data.join(SQLITE_FILE);
        let options = SqliteConnectOptions::new()
            .filename(&file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(Duration::from_secs(30))
            .pragma("secure_delete", "on");
        let pool = SqlitePoolOptions::new().max_connections(CONNECTIONS).test_before_acquire(false);
        Ok(Self::Sqlite(pool.connect_with(options).await.with_context(|| format!("cannot open {}", file.display()))?))
    }

    /// Brings our tables up to `version`, and the queue's to the latest.
    pub async fn migrate(&self, version: i64) -> Result<()> {
        let migration = |(text, number): (&'static str, i64)| {
            Migration::new(number, "".into(), MigrationType::Simple, text.into_sql_str(), false)
        };
        let ours = Migrator::with_migrations(MIGRATIONS.into_iter().zip(1..=version).map(migration).collect());
        match self {
            Self::Sqlite(pool) => {
                // Its `setup` would share our table of migrations, and stop syncing to disk.
                let mut queue = apalis_sqlite::SqliteStorage::migrations();
                queue.dangerous_set_table_name("_apalis_migrations").run(pool).await?;
                ours.run(pool).await
            }
            Self::Postgres(pool) => {
                apalis_postgres::PostgresStorage::setup(pool).await?;
                ours.run(pool).await
            }
        }
        .context("cannot update the catalogue; a later version of megovista may have made it")
    }

    /// A transaction that writes. In PostgreSQL others run beside it: see [`Tx::lock`].
    pub async fn begin(&self) -> Result<Tx> {
        self.begin_with("BEGIN IMMEDIATE", "BEGIN").await
    }

    /// A transaction that reads the catalogue as it was at one moment.
    pub async fn snapshot(&self) -> Result<Tx> {
        self.begin_with("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await
    }

    async fn begin_with(&self, sqlite: &'static str, postgres: &'static str) -> Result<Tx> {
        Ok(match self {
            Self::Sqlite(pool) => Tx::Sqlite(pool.begin_with(sqlite).await?),
            Self::Postgres(pool) => Tx::Postgres(pool.begin_with(postgres).await?),
        })
    }

    /// Empties SQLite's log, which still holds the rows that were deleted.
    pub async fn forget_deleted_rows(&self) -> Result<()> {
        match self {
            Self::Sqlite(_) => sql!("PRAGMA wal_checkpoint(TRUNCATE)").run(self).await,
            Self::Postgres(_) => Ok(()),
        }
    }

    /// One of apalis's own tables: `jobs` or `workers`.
    pub fn queue_table(&self, name: &str) -> String {
        match self {
            Self::Sqlite(_) => name.into(),
            Self::Postgres(_) => format!("apalis.{name}"),
        }
    }
}

impl Tx {
    /// A row, if it exists, which no other transaction can now change until this one ends.
    pub async fn lock<T: Row>(&mut self, table: &'static str, id: &str) -> Result<Option<T>> {
        sql!(format!("UPDATE {table} SET created_ms = created_ms WHERE id = $1 RETURNING *"), id).first(self).await
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Sqlite(tx) => Ok(tx.commit().await?),
            Self::Postgres(tx) => Ok(tx.commit().await?),
        }
    }
}

pub fn new_id() -> String {
    hex::encode(rand::random::<[u8; 8]>())
}

pub fn now_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, milliseconds)
}

pub fn milliseconds(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}
