//! Numbers and times as people read them.

use js_sys::{Date, JSON};

/// Such as `1 episode` and `12 episodes`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(0);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn size(bytes: u64) -> String {
    let units = [(1_000_000_000, "GB"), (1_000_000, "MB"), (1000, "kB")];
    match units.into_iter().find(|(unit, _)| bytes >= *unit) {
        Some((unit, name)) if bytes < 100 * unit => format!("{:.1}\u{a0}{name}", bytes as f64 / unit as f64),
        Some((unit, name)) => format!("{}\u{a0}{name}", bytes / unit),
        None => count(bytes, "byte"),
    }
}

/// Such as `4 s`, `2 min 5 s` and `3 h 20 min`.
pub fn length(seconds: f64) -> String {
    match seconds.round() as u64 {
        0 if seconds > 0.0 => format!("{seconds:.1} s"),
        whole @ ..60 => format!("{whole} s"),
        whole @ ..3600 => format!("{} min {} s", whole / 60, whole % 60),
        whole => format!("{} h {} min", whole / 3600, whole / 60 % 60),
    }
}

/// In the visitor's own language and zone: the time if it is today, the year only if it is another.
pub fn date(time_ms: i64) -> String {
    let date = Date::new(&(time_ms as f64).into());
    let now = Date::new_0();
    let options = match () {
        () if date.to_date_string() == now.to_date_string() => r#"{"timeStyle": "short"}"#,
        () if date.get_full_year() == now.get_full_year() => r#"{"day": "numeric", "month": "short"}"#,
        () => r#"{"dateStyle": "medium"}"#,
    };
    let language = leptos::prelude::window().navigator().language().unwrap_or("en".into());
    // A browser may report a language, such as `en-US@posix`, that it then refuses.
    let language = language.split('@').next().filter(|tag| tag.len() > 1).unwrap_or("en");
    String::from(date.to_locale_string(language, &JSON::parse(options).unwrap_or_default())).replace(' ', "\u{a0}")
}

pub fn expiry(expires_ms: Option<i64>) -> String {
    expires_ms.map_or("does not expire".into(), |time_ms| format!("expires {}", date(time_ms)))
}

/// Those that are not empty, with dots between them.
pub fn joined(parts: &[&str]) -> String {
    parts.iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join(" · ")
}

/// The options of a `Select`.
pub fn options(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|&(value, name)| (value.into(), name.into())).collect()
}

/// A field that may be left empty.
pub fn given(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}
