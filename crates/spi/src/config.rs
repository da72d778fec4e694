//! A transport's settings in the environment, and what can be wrong with one.

use std::env::{self, VarError};

/// A setting that cannot work. It never repeats the value, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// An environment variable is unset or empty.
    #[error("{variable} is not set: {hint}")]
    Missing {
        /// Its name.
        variable: &'static str,
        /// Why it is needed.
        hint: &'static str,
    },
    /// A value has the wrong form.
    #[error("{setting} must be {expected}")]
    Invalid {
        /// The environment variable or the setting.
        setting: &'static str,
        /// The form that it needs.
        expected: &'static str,
    },
}

impl ConfigError {
    /// Blames the variable that the value came from.
    #[must_use]
    pub fn of(self, variable: &'static str) -> Self {
        match self {
            Self::Invalid { expected, .. } => Self::Invalid { setting: variable, expected },
            missing => missing,
        }
    }
}

/// An environment variable without the white space around it. An empty one counts as unset.
pub fn variable(name: &'static str) -> Result<Option<String>, ConfigError> {
    match env::var(name) {
        Ok(value) => Ok(Some(value.trim().to_owned()).filter(|value| !value.is_empty())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => {
            Err(ConfigError::Invalid { setting: name, expected: "valid Unicode" })
        }
    }
}

/// A [`variable`] that has to be set. The hint says where to get its value.
pub fn required(name: &'static str, hint: &'static str) -> Result<String, ConfigError> {
    variable(name)?.ok_or(ConfigError::Missing { variable: name, hint })
}
