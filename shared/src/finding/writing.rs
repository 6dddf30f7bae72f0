//! Errors of writing, as findings.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::{Code, Finding, OfEpisodes};

/// Turns whatever stopped a file from being written into a finding that names the file.
pub trait Writing<T> {
    fn writing(self, path: &Path) -> Result<T, Finding>;
}

impl<T, E: Into<Box<dyn Error>>> Writing<T> for Result<T, E> {
    fn writing(self, path: &Path) -> Result<T, Finding> {
        self.map_err(Into::into).map_err(|cause| OfEpisodes::Unwritable { path, cause: &cause }.finding().of(&*cause))
    }
}

/// For libraries whose errors have the system's number, but no [`io::Error`] behind them.
pub fn os_error(errno: i32, said: String) -> io::Error {
    io::Error::new(io::Error::from_raw_os_error(errno).kind(), said)
}

impl Finding {
    /// With the code [`Code::DiskFull`] if that is what lies behind `cause`.
    pub fn of(self, cause: &(dyn Error + 'static)) -> Self {
        let mut errors =
            std::iter::successors(Some(cause), |&cause| cause.source()).filter_map(<dyn Error>::downcast_ref);
        let is_full = |error: &io::Error| matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded);
        if errors.any(is_full) { Self { code: Code::DiskFull, ..self } } else { self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, thiserror::Error)]
    #[error("a library failed")]
    struct Wrapped(#[from] io::Error);

    #[test]
    fn a_full_disk_is_told_from_other_faults_through_a_librarys_error() {
        let code = |kind: ErrorKind| Err::<(), _>(Wrapped(kind.into())).writing("a".as_ref()).unwrap_err().code;
        assert_eq!(
            [ErrorKind::StorageFull, ErrorKind::PermissionDenied].map(code),
            [Code::DiskFull, Code::CannotWrite]
        );
    }
}
