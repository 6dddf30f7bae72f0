//! One statement, for either database.

use anyhow::{Context, Result};
use sqlx::AssertSqlSafe;

use super::{Db, Row, Tx};

/// PostgreSQL wants to know the type even of a NULL.
#[derive(Clone)]
pub enum Parameter {
    Integer(Option<i64>),
    Real(Option<f64>),
    Text(Option<String>),
}

macro_rules! parameters {
    ($($variant:ident: $($type:ty),* => |$value:ident| $converted:expr;)*) => {$($(
        impl From<Option<$type>> for Parameter {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value.map(|$value| $converted))
            }
        }

        impl From<$type> for Parameter {
            fn from(value: $type) -> Self {
                Some(value).into()
            }
        }
    )*)*};
}

parameters! {
    Integer: i64 => |value| value;
    Integer: u32, bool => |value| value.into();
    Integer: u64, usize => |value| value.try_into().unwrap_or(i64::MAX);
    Real: f64 => |value| value;
    Real: f32 => |value| value.into();
    // PostgreSQL's text cannot hold a NUL.
    Text: &str, &String, String => |value| value.replace('\0', "\u{fffd}");
}

/// Its text is only ever ours: what users send goes in as parameters, `$1` and so on.
#[derive(Clone)]
pub struct Query {
    text: String,
    parameters: Vec<Parameter>,
}

/// `sql!(text, parameters...)`
macro_rules! sql {
    ($text:expr $(, $parameter:expr)* $(,)?) => {
        $crate::db::Query::new($text, vec![$($parameter.into()),*])
    };
}
pub(crate) use sql;

pub enum Target<'a> {
    Pool(&'a Db),
    Transaction(&'a mut Tx),
}

impl<'a> From<&'a Db> for Target<'a> {
    fn from(db: &'a Db) -> Self {
        Self::Pool(db)
    }
}

impl<'a> From<&'a mut Tx> for Target<'a> {
    fn from(tx: &'a mut Tx) -> Self {
        Self::Transaction(tx)
    }
}

impl Query {
    pub fn new(text: impl Into<String>, parameters: Vec<Parameter>) -> Self {
        Self { text: text.into(), parameters }
    }

    /// Adds a parameter, and gives its placeholder.
    pub fn place(&mut self, parameter: impl Into<Parameter>) -> String {
        self.parameters.push(parameter.into());
        format!("${}", self.parameters.len())
    }

    /// Adds a list for `IN (...)`, which may be empty.
    pub fn place_all<P: Into<Parameter>>(&mut self, parameters: impl IntoIterator<Item = P>) -> String {
        let places: Vec<String> = parameters.into_iter().map(|parameter| self.place(parameter)).collect();
        if places.is_empty() { "NULL".into() } else { places.join(", ") }
    }

    /// The same parameters under another text.
    pub fn reading(self, text: String) -> Self {
        Self { text, ..self }
    }

    pub async fn all<'a, T: Row>(self, target: impl Into<Target<'a>>) -> Result<Vec<T>> {
        let rows: sqlx::Result<_> = match Box::pin(self.fetch(target.into())).await? {
            Rows::Sqlite(rows) => rows.iter().map(T::from_row).collect(),
            Rows::Postgres(rows) => rows.iter().map(T::from_row).collect(),
        };
        Ok(rows?)
    }

    pub async fn first<'a, T: Row>(self, target: impl Into<Target<'a>>) -> Result<Option<T>> {
        Ok(self.all(target).await?.into_iter().next())
    }

    pub async fn one<'a, T: Row>(self, target: impl Into<Target<'a>>) -> Result<T> {
        self.first(target).await?.context("a row that must exist is missing")
    }

    /// Whether there is a row. With `RETURNING`, this tells whether a change took place.
    pub async fn any<'a>(self, target: impl Into<Target<'a>>) -> Result<bool> {
        Ok(self.first::<()>(target).await?.is_some())
    }

    pub async fn run<'a>(self, target: impl Into<Target<'a>>) -> Result<()> {
        self.any(target).await.map(drop)
    }

    /// Not generic, so that it is compiled once and not for each type of row.
    async fn fetch(self, target: Target<'_>) -> Result<Rows> {
        macro_rules! fetch {
            ($executor:expr) => {{
                let bind = |query: sqlx::query::Query<'static, _, _>, parameter| match parameter {
                    Parameter::Integer(value) => query.bind(value),
                    Parameter::Real(value) => query.bind(value),
                    Parameter::Text(value) => query.bind(value),
                };
                let query = self.parameters.into_iter().fold(sqlx::query(AssertSqlSafe(self.text)), bind);
                query.fetch_all($executor).await?
            }};
        }
        Ok(match target {
            Target::Pool(Db::Sqlite(pool)) => Rows::Sqlite(fetch!(pool)),
            Target::Pool(Db::Postgres(pool)) => Rows::Postgres(fetch!(pool)),
            Target::Transaction(Tx::Sqlite(tx)) => Rows::Sqlite(fetch!(&mut **tx)),
            Target::Transaction(Tx::Postgres(tx)) => Rows::Postgres(fetch!(&mut **tx)),
        })
    }
}

enum Rows {
    Sqlite(Vec<sqlx::sqlite::SqliteRow>),
    Postgres(Vec<sqlx::postgres::PgRow>),
}
