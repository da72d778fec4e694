//! The test kit against the real transports and stores, which it cannot depend on itself, and
//! the list of pages.

mod builders;
mod pages;
mod presets;
