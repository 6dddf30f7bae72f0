//! One statement, for either database.

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sqlx::{AssertSqlSafe, Column, Row as _, TypeInfo, ValueRef};

use super::{Db, Tx};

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

/// Text for a column that holds JSON.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types are plain data")
}

/// Text for a column that holds the name of a variant.
pub fn word(variant: &impl Serialize) -> String {
    json(variant).trim_matches('"').into()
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

    pub async fn all<'a>(self, target: impl Into<Target<'a>>) -> Result<Vec<Row>> {
        Box::pin(self.fetch(target.into())).await
    }

    /// The first row. With `RETURNING`, this also tells whether a change took place.
    pub async fn first<'a>(self, target: impl Into<Target<'a>>) -> Result<Option<Row>> {
        Ok(self.all(target).await?.into_iter().next())
    }

    pub async fn one<'a>(self, target: impl Into<Target<'a>>) -> Result<Row> {
        self.first(target).await?.context("a row that must exist is missing")
    }

    pub async fn run<'a>(self, target: impl Into<Target<'a>>) -> Result<()> {
        self.all(target).await.map(drop)
    }

    async fn fetch(self, target: Target<'_>) -> Result<Vec<Row>> {
        macro_rules! fetch {
            ($executor:expr) => {{
                let bind = |query: sqlx::query::Query<'static, _, _>, parameter| match parameter {
                    Parameter::Integer(value) => query.bind(value),
                    Parameter::Real(value) => query.bind(value),
                    Parameter::Text(value) => query.bind(value),
                };
                let query = self.parameters.into_iter().fold(sqlx::query(AssertSqlSafe(self.text)), bind);
                let mut rows = Vec::new();
                for row in query.fetch_all($executor).await? {
                    let mut values = Map::new();
                    for (index, column) in row.columns().iter().enumerate() {
                        let raw = row.try_get_raw(index)?;
                        let value = match raw.type_info().name() {
                            _ if raw.is_null() => continue,
                            "INTEGER" | "INT8" => row.try_get::<i64, _>(index)?.into(),
                            "REAL" | "FLOAT8" => row.try_get::<f64, _>(index)?.into(),
                            _ => row.try_get::<String, _>(index)?.into(),
                        };
                        values.insert(column.name().into(), value);
                    }
                    rows.push(Row(values));
                }
                Ok(rows)
            }};
        }
        match target {
            Target::Pool(Db::Sqlite(pool)) => fetch!(pool),
            Target::Pool(Db::Postgres(pool)) => fetch!(pool),
            Target::Transaction(Tx::Sqlite(tx)) => fetch!(&mut **tx),
            Target::Transaction(Tx::Postgres(tx)) => fetch!(&mut **tx),
        }
    }
}

/// Its columns by name, but for those that are NULL.
#[derive(Serialize, Deserialize)]
pub struct Row(pub Map<String, Value>);

impl Row {
    pub fn get<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        T::deserialize(self.0.get(column).unwrap_or(&Value::Null)).with_context(|| format!("in the column {column}"))
    }

    pub fn text(&self, column: &str) -> Result<String> {
        self.get(column)
    }

    pub fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        let text = self.0.get(column).and_then(Value::as_str).unwrap_or("null");
        serde_json::from_str(text).with_context(|| format!("in the column {column}"))
    }

    pub fn has(&self, column: &str) -> bool {
        self.0.contains_key(column)
    }
}
