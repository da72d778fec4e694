//! Making ids of other texts, which a turn does several times.

use botmesh_spi::Id;

/// The texts one after another. Unlike formatting, this costs next to nothing if the result is short.
#[inline]
pub fn concat<const N: usize>(parts: [&str; N]) -> Id {
    let mut buffer = [0; 96];
    let mut end = 0;
    for part in parts {
        let Some(room) = buffer.get_mut(end..end + part.len()) else {
            return parts.concat().into();
        };
        room.copy_from_slice(part.as_bytes());
        end += part.len();
    }
    str::from_utf8(&buffer[..end]).expect("it is made of whole texts").into()
}
