//! What the pages here have in common.

pub mod choices;
mod dialogs;
mod fetched;
pub mod files;
mod forms;
mod page;
pub mod words;

pub use dialogs::{Dialogs, close_dialog, confirm, open_dialog};
pub use fetched::Fetched;
pub use forms::{Field, Form, Select, Work, work};
pub use page::{Entry, Heading, Page, badge, notice};
