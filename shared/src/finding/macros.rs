//! Declares an enum together with the words of each variant.
//!
//! A text is a format string. It names the variant's values, and further arguments follow it in square brackets.

/// `Variant { values } => Severity Code, "Message.", "Advice.";`
macro_rules! findings {
    ($(#[$about:meta])* $area:ident: $(
        $(#[$note:meta])* $variant:ident $({ $($value:ident: $kind:ty),* })? => $severity:ident $code:ident,
        $message:literal $([$($shown:expr),*])?, $advice:literal $([$($advised:expr),*])?;
    )*) => {
        $(#[$about])*
        pub enum $area<'a> {
            $($(#[$note])* $variant $({ $($value: $kind),* })?,)*
        }

        impl $area<'_> {
            #[allow(clippy::useless_format)]
            pub fn finding(self) -> super::Finding {
                match self {
                    $(Self::$variant $({ $($value),* })? => super::Finding {
                        code: super::Code::$code,
                        severity: super::Severity::$severity,
                        message: format!($message $($(, $shown)*)?),
                        advice: format!($advice $($(, $advised)*)?),
                    },)*
                }
            }
        }

        impl From<$area<'_>> for super::Finding {
            fn from(found: $area) -> Self {
                found.finding()
            }
        }
    };
}

/// Parts of sentences: `Variant { values } => "words";`
macro_rules! phrases {
    ($(#[$about:meta])* $name:ident $(<$life:lifetime>)?: $(
        $variant:ident $({ $($value:ident: $kind:ty),* })? => $words:literal $([$($shown:expr),*])?;
    )*) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq)]
        pub enum $name $(<$life>)? {
            $($variant $({ $($value: $kind),* })?,)*
        }

        impl $(<$life>)? std::fmt::Display for $name $(<$life>)? {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                match self {
                    $(Self::$variant $({ $($value),* })? => write!(formatter, $words $($(, $shown)*)?),)*
                }
            }
        }
    };
}
