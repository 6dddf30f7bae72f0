//! The parts that every page is made of. Their looks are in `static/styles`.
//!
//! The content security policy forbids the `style` attribute: use a class, or `style:name=value`.

mod button;
mod clipboard;
mod dialog;
mod frame;
mod menu;
mod states;
mod toast;

pub use button::{Button, Choice, Icon, IconButton};
pub use clipboard::copy;
pub use dialog::Dialog;
pub use frame::{Title, TopBar, restore_theme};
pub use menu::Menu;
pub use states::{Empty, FindingNotice, Loading, Problem};
pub use toast::{Toasts, attempt, toast, toast_error};
