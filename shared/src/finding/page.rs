//! What the page finds by itself. No other wording is linked into it.

use std::fmt::Display;

findings! { OfPage:
    Unreachable => Error Unreachable, "The server cannot be reached.", "Check your connection, and try again.";
    UnreadableAnswer { cause: &'a dyn Display } => Error UnreadableAnswer,
        "The server's answer could not be read ({cause}).", "Reload the page.";
    HttpStatus { status: u16 } => Error HttpStatus,
        "The server answered with error {status}.", "Try again in a moment.";
    UnreadableFile { file: &'a str } => Error UnreadableFile, "{file} cannot be read on this device.",
        "It may have been moved or changed, or its card taken out. Choose the files again.";
}
