//! The formats that Quire reads, with the names they go by.

use serde::{Deserialize, Serialize};

macro_rules! formats {
    ($($variant:ident $name:literal $mime:literal [$($alias:literal)*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Format {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Format {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The short name, which is also the usual file extension.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn mime(self) -> &'static str {
                match self { $(Self::$variant => $mime,)* }
            }

            /// Other extensions and mime types that mean this format.
            fn aliases(self) -> &'static [&'static str] {
                match self { $(Self::$variant => &[$($alias),*],)* }
            }
        }
    };
}

formats! {
    Pdf "pdf" "application/pdf" ["application/x-pdf"];
    Docx "docx" "application/vnd.openxmlformats-officedocument.wordprocessingml.document" ["docm" "dotx"];
    Markdown "md" "text/markdown" ["markdown" "mdown" "mkd" "text/x-markdown"];
    Text "txt" "text/plain" ["text" "log"];
}

impl Format {
    /// The format that an extension or a bare mime type names, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| {
            let names = [format.name(), format.mime()];
            names.iter().chain(format.aliases()).any(|known| known.eq_ignore_ascii_case(name))
        })
    }
}
