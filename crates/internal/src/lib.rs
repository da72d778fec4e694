//! The parts of the botmesh engine that do no I/O. Use `botmesh-core`: nothing here has a semver
//! promise, except that the [`records`] of a release open in every later one.

pub mod adapt;
pub mod answers;
pub mod clock;
mod concat;
pub mod cron;
pub mod fold;
pub mod markdown;
pub mod pace;
pub mod records;
pub mod replay;
pub mod split;
pub mod translate;
pub mod triggers;
pub mod turns;

pub use concat::concat;
