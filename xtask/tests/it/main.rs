//! The test kit against the real transports and stores, which it cannot depend on itself, and the manual.

mod builders;
mod manual;
mod presets;
