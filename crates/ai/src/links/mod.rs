//! Which of a model's links reach the chat.
//!
//! Whoever gets words to a model can have it put what it knows in a URL, and a platform that
//! previews links fetches that without a tap.

mod code;
mod screen;

use std::{collections::HashSet, sync::LazyLock};

use botmesh_spi::{Span, Style};
use regex::{Captures, Regex};
use reqwest::Url;
pub(crate) use screen::Screen;

const REMOVED: &str = "[link removed]";
/// It is invisible, and enough to stop a platform from linking a word.
pub(crate) const JOINER: char = '\u{2060}';
/// What Markdown may drop from the middle of a word.
const MARKUP: [char; 5] = ['*', '_', '~', '`', '\\'];
/// These end a word in scripts that have no spaces.
const STOPS: &str = "。，、！？";

/// Whatever Markdown or a platform might turn into a link or a mention. None of it spans a break.
static LINKABLE: LazyLock<Regex> = LazyLock::new(|| {
    let (markup, rest) = (r"[*_~`\\]*", format!(r#"[^\s<>()\[\]"{STOPS}]"#));
    let url = format!("[a-z]*:{markup}/{markup}/{rest}*|https?{markup}:{rest}+");
    let pattern = [
        format!(r"(?<target>\]\()?(?<url>{url})"),
        r"(?<contact>\]\((?:mailto|tel):)".to_owned(),
        format!(r"(?<host>\w[\w@+-]*(?:{markup}\.{markup}[\w@+-]+)+)"),
        format!(r"(?<scheme>\b(?:mailto|tel){markup}:)|&(?:#|period;|colon;|sol;|commat;)|\B@\b"),
        // A platform may read a URL further than we do, and `/..` would lead out of what is allowed.
        format!(r"[/\\](?:{markup}(?:\.|%2e)){{2}}"),
    ];
    Regex::new(&format!("(?i){}", pattern.join("|"))).expect("it is fixed")
});

#[derive(Default)]
pub(crate) struct Links {
    allows_any: bool,
    sites: Vec<Url>,
    /// The URLs and hosts that the application wrote itself.
    known: HashSet<String>,
}

impl Links {
    pub(crate) fn allow(&mut self, site: &str) -> Result<(), &'static str> {
        match web_url(site) {
            _ if site == "*" => self.allows_any = true,
            Some(site) => self.sites.push(site),
            None => return Err("expected `*`, or a URL that starts with http:// or https://"),
        }
        Ok(())
    }

    pub(crate) fn learn(&mut self, instructions: &str) {
        for found in LINKABLE.captures_iter(instructions) {
            let url = found.name("url").and_then(|url| web_url(without_ending(url.as_str())));
            self.known.extend(url.map(String::from));
            self.known.extend(found.name("host").map(|host| host.as_str().to_lowercase()));
        }
    }

    /// The URL in its normal form, whose `/` keeps what follows it out of the host.
    fn allowed(&self, url: &str) -> Option<Url> {
        let may_hide_an_entity = url.contains('&') && url.contains(';');
        web_url(without_ending(url)).filter(|url| !may_hide_an_entity && self.allows(url))
    }

    fn allows(&self, url: &Url) -> bool {
        let covers = |site: &Url| {
            let below = url.path().strip_prefix(site.path().trim_end_matches('/'));
            site.origin() == url.origin()
                && below.is_some_and(|it| it.is_empty() || it.starts_with('/'))
        };
        self.known.contains(url.as_str()) || self.sites.iter().any(covers)
    }

    fn allows_host(&self, host: &str) -> bool {
        let host = host.to_lowercase();
        let is_whole_site = |site: &Url| site.path() == "/" && site.host_str() == Some(&host);
        self.known.contains(&host) || self.sites.iter().any(is_whole_site)
    }

    /// Takes out the URLs that are not allowed. A bare host may be a file's name, so it stays
    /// readable.
    fn clean(&self, text: &str) -> String {
        let clean = |found: &Captures<'_>| {
            let whole = found.get_match();
            if let Some(url) = found.name("url").map(|url| url.as_str()) {
                let ending = &url[without_ending(url).len()..];
                let (kept, removed) =
                    if found.name("target").is_some() { ("](", "] (") } else { ("", "") };
                match self.allowed(url) {
                    Some(url) => format!("{kept}{url}{ending}"),
                    None => format!("{removed}{REMOVED}{ending}"),
                }
            } else if found.name("contact").is_some() {
                "] (".to_owned()
            } else if is_harmless(found, text) || self.allows_host(whole.as_str()) {
                whole.as_str().to_owned()
            } else {
                disarm(whole.as_str())
            }
        };
        LINKABLE.replace_all(text, clean).into()
    }

    /// Whether rendered Markdown is still clean. Rendering can join what was apart, and reads a
    /// link's target further than we do. The words that it begins with in `passed` are skipped.
    fn passes(&self, plain: &str, spans: &[Span], passed: &str) -> bool {
        let same = plain.bytes().zip(passed.bytes()).take_while(|(a, b)| a == b).count();
        let same = &plain[..plain.floor_char_boundary(same)];
        let new = &plain[same.trim_end_matches(|c| !is_break(c)).len()..];
        let mut targets = spans.iter().filter_map(|span| match &span.style {
            Style::Link(target) => Some(Url::parse(target)),
            _ => None,
        });
        self.clean(new) == new && targets.all(|url| url.is_ok_and(|url| self.allows(&url)))
    }
}

/// The text as it reads, with nothing in it that a platform would link, fetch or ping.
pub(crate) fn inert(text: &str) -> String {
    let inert = |found: &Captures<'_>| match is_harmless(found, text) {
        true => found[0].to_owned(),
        false => disarm(&found[0]),
    };
    LINKABLE.replace_all(text, inert).into()
}

fn disarm(text: &str) -> String {
    let mut disarmed = String::new();
    for c in text.chars() {
        match c {
            ':' => disarmed.extend([JOINER, c]),
            '.' | '@' | '&' | '%' => disarmed.extend([c, JOINER]),
            _ => disarmed.push(c),
        }
    }
    disarmed
}

/// Whether it only looks like a link, as `Tel: 555`, `report.pdf` and an email address do.
fn is_harmless(found: &Captures<'_>, text: &str) -> bool {
    let rest = &text[found.get_match().end()..];
    let ends_word = || !rest.chars().take_while(|c| !is_break(*c)).any(char::is_alphanumeric);
    let Some(host) = found.name("host") else {
        return found.name("scheme").is_some() && ends_word();
    };
    let Some((name, domain)) = host.as_str().split_once('@') else {
        return !may_resolve(host.as_str());
    };
    // With a path, `name@host` is a URL.
    name.ends_with(char::is_alphanumeric)
        && domain.starts_with(char::is_alphanumeric)
        && domain.contains('.')
        && !domain.contains('@')
        && ends_word()
}

/// Whether any part of a dotted word could be an address, or a name under a public suffix.
fn may_resolve(word: &str) -> bool {
    let word = word.to_lowercase();
    let labels: Vec<_> = word.split('.').map(|label| label.trim_matches(MARKUP)).collect();
    let ends_name = |pair: &[&str]| {
        // A platform may stop reading at a sign.
        let top = pair[1].split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        // Some countries are listed only by their second level.
        let name = format!("{}.{top}", pair[0]);
        let is_public = psl::suffix(name.as_bytes()).is_some_and(|it| it.is_known());
        is_public || pair[1].starts_with("xn--") || !top.is_ascii()
    };
    let is_address = |four: &[&str]| four[1..3].iter().all(|it| it.parse::<u8>().is_ok());
    labels.windows(4).any(is_address) || labels.windows(2).any(ends_name)
}

fn is_break(c: char) -> bool {
    c.is_whitespace() || STOPS.contains(c)
}

fn without_ending(url: &str) -> &str {
    url.trim_end_matches(|c| MARKUP.contains(&c) || ".,;:!?'".contains(c))
}

/// A user name is refused, as parsers disagree on where it ends.
fn web_url(text: &str) -> Option<Url> {
    let url = Url::parse(&text.replace('\\', "")).ok()?;
    let is_web = matches!(url.scheme(), "http" | "https");
    (is_web && url.username().is_empty() && url.password().is_none()).then_some(url)
}
