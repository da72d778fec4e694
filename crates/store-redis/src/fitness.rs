//! Whether a server will do, going by its `INFO`, as managed services often disable `CONFIG`.

use crate::ConnectError;

/// `info` is empty if the server would not give it.
pub(crate) fn check(info: &str, accepts_loss: bool) -> Result<(), ConnectError> {
    let field = |name| info.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    let is_old = |version: &&str| {
        version.split('.').next().and_then(|major| major.parse().ok()).is_some_and(|n: u32| n < 7)
    };
    if field("cluster_enabled") == Some("1") {
        return Err(ConnectError::Cluster);
    }
    if let Some(version) = field("redis_version").filter(is_old) {
        return Err(ConnectError::TooOld(version.to_owned()));
    }
    if field("role") == Some("slave") {
        return Err(ConnectError::Replica);
    }
    if field("loading") == Some("1") {
        return Err(ConnectError::Loading);
    }
    match (field("aof_enabled"), field("maxmemory_policy")) {
        _ if accepts_loss => Ok(()),
        (Some("1"), Some("noeviction")) => Ok(()),
        (Some("0"), _) => Err(ConnectError::NoAppendOnlyFile),
        (_, Some(policy)) if policy != "noeviction" => Err(ConnectError::Evicts(policy.to_owned())),
        _ => Err(ConnectError::Unverified),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compares_versions_as_numbers() {
        let check = |version| check(&format!("# Server\r\nredis_version:{version}\r\n"), true);
        assert!(matches!(check("6.2.14"), Err(ConnectError::TooOld(_))));
        assert!(check("7.0.0").is_ok() && check("10.0.0").is_ok());
    }
}
