//! Names that files and messages share.

/// Declares an enum whose variants have one spelling, in files and in messages.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $spelling:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $spelling)] $variant,)*
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $spelling,)*
                })
            }
        }
    };
}

/// Lets serde write a type as the text that it displays.
macro_rules! into_text {
    ($name:ty) => {
        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    };
}

/// Declares the row of a table, whose header is the names of its fields. A new field goes last, and
/// is an `Option` or has a default.
macro_rules! table_row {
    ($(#[$doc:meta])* $own:vis struct $name:ident { $($(#[$about:meta])* $seen:vis $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        $own struct $name {
            $($(#[$about])* $seen $field: $kind,)*
        }

        impl crate::files::TableRow for $name {
            const HEADER: &str = concat!($(",", stringify!($field)),*).split_at(1).1;
        }
    };
}
