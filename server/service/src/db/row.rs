//! Rows as structs and tuples, and the columns that hold more than their SQL type says.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::error::BoxDynError;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Database, Decode, FromRow, Type};

/// What a row of either database can be read as. A missing column, or one of another type, is an error.
pub trait Row: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> {}

impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow>> Row for T {}

/// Text for a [`Json`] column.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types are plain data")
}

/// Text for a [`Word`] column.
pub fn word(variant: &impl Serialize) -> String {
    json(variant).trim_matches('"').into()
}

macro_rules! text_columns {
    ($($(#[$about:meta])* $name:ident => $parse:expr;)*) => {$(
        $(#[$about])*
        pub struct $name<T>(pub T);

        impl<D: Database, T> Type<D> for $name<T> where String: Type<D> {
            fn type_info() -> D::TypeInfo {
                String::type_info()
            }
        }

        impl<'r, D: Database, T: DeserializeOwned> Decode<'r, D> for $name<T> where &'r str: Decode<'r, D> {
            fn decode(value: D::ValueRef<'r>) -> Result<Self, BoxDynError> {
                Ok(Self($parse(<&str>::decode(value)?)?))
            }
        }
    )*};
}

text_columns! {
    /// JSON in a `TEXT` column, which sqlx's own `Json` does not take from PostgreSQL.
    Json => serde_json::from_str;
    /// The name of a variant.
    Word => |text: &str| serde_json::from_value(text.into());
}
