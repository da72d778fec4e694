//! Compiles and runs the Rust in the README and the manual, as doctests.
#![cfg(doctest)]

macro_rules! pages {
    ($($page:ident = $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $page {}
    )*};
}

pages! {
    readme = "README.md",
    durability = "docs/durability.md",
    operating = "docs/operating.md",
    routing = "docs/routing.md",
    sending = "docs/sending.md",
    turns = "docs/turns.md",
}
