//! Yes and no in English, Spanish and Portuguese.

use super::{
    Misread,
    typed::{is_skin_tone, plain},
};
use crate::fold::fold;

/// Reads a plain yes or no, with at most a please or a thank you after it.
pub fn yes_no(text: &str) -> Result<bool, Misread> {
    let text = fold(&plain(text)?.replace(is_skin_tone, ""));
    let text = text.trim_start_matches('¡');
    let before = |endings: &[&str]| {
        let rest = endings.iter().find_map(|ending| text.strip_suffix(ending))?;
        rest.ends_with([' ', ',']).then(|| rest.trim_end_matches([' ', ',']))
    };
    let thanked = before(&["thanks", "thank you", "gracias", "obrigado", "obrigada"]);
    match thanked.or_else(|| before(&["please", "por favor", "porfa"])).unwrap_or(text) {
        "yes" | "y" | "yeah" | "yep" | "yup" | "sure" | "of course" => Ok(true),
        "si" | "sim" | "s" | "claro" | "claro que si" | "claro que sim" => Ok(true),
        "por supuesto" | "com certeza" => Ok(true),
        // "Ok, thanks" is as often a way to leave.
        "ok" | "okay" | "vale" | "dale" | "de acuerdo" | "👍" | "👌" | "✅"
            if thanked.is_none() =>
        {
            Ok(true)
        }
        "no" | "n" | "nope" | "nah" | "of course not" | "👎" | "❌" => Ok(false),
        "nao" | "claro que no" | "claro que nao" => Ok(false),
        _ => Err(Misread::Invalid),
    }
}
