//! Finds the parts of a text that are not prose: HTML tags, entities, URLs and e-mail addresses.

use std::borrow::Cow;

use linkify::{Link, LinkFinder, LinkKind};

/// The start and the terminator of each construct whose content is not displayed.
const HIDDEN_ELEMENTS: [(&str, &str); 3] =
    [("<!--", "-->"), ("<script", "</script"), ("<style", "</style")];

/// A URL without a scheme, such as `bit.ly/abc`, must have a path and one of these top-level
/// domains. Otherwise `node.js/react` would be a URL too.
const TOP_LEVEL_DOMAINS: &[&str] = &[
    "ai", "app", "au", "be", "br", "ca", "ch", "cn", "co", "com", "de", "dev", "edu", "es", "eu",
    "fm", "fr", "gd", "gl", "gov", "in", "info", "io", "it", "jp", "ly", "me", "net", "nl", "org",
    "ru", "to", "tv", "uk", "us",
];

/// Iterates over the parts of `text` that lie between HTML tags.
///
/// An HTML parser does not fit here, because most texts are not HTML: it would read `a<b and c>d`
/// as a tag, and an unclosed `<b` as a tag that extends to the end of the text.
pub fn split_at_tags(text: &str) -> impl Iterator<Item = &str> {
    let mut remainder = Some(text);
    let mut may_be_terminated = [true; HIDDEN_ELEMENTS.len()];
    std::iter::from_fn(move || {
        let text = remainder.take()?;
        for start in memchr::memchr_iter(b'<', text.as_bytes()) {
            let candidate = &text[start..];
            let length = measure_hidden_element(candidate, &mut may_be_terminated)
                .or_else(|| measure_tag(candidate));
            if let Some(length) = length {
                remainder = Some(&candidate[length..]);
                return Some(&text[..start]);
            }
        }
        Some(text)
    })
}

/// Returns the byte length of the comment, script or style sheet at the start of `text`.
///
/// `may_be_terminated` records a failed search for a terminator, which keeps the total time linear.
fn measure_hidden_element(text: &str, may_be_terminated: &mut [bool]) -> Option<usize> {
    let index = HIDDEN_ELEMENTS.iter().position(|(start, _)| text.starts_with(start))?;
    if !may_be_terminated[index] {
        return None;
    }
    let terminator = HIDDEN_ELEMENTS[index].1;
    let Some(offset) = text.find(terminator) else {
        may_be_terminated[index] = false;
        return None;
    };
    // A closing tag is left in the text, and is found next as an ordinary tag.
    Some(if terminator.starts_with('<') { offset } else { offset + terminator.len() })
}

/// Returns the byte length of the tag at the start of `text`, which starts with `<`.
fn measure_tag(text: &str) -> Option<usize> {
    let content_length = text[1..].find(['<', '>'])?;
    let content = text[1..=content_length + 1].strip_suffix('>')?;
    let is_declaration = content.starts_with(['!', '?']);
    let content = content.strip_prefix(['/', '!', '?']).unwrap_or(content);
    if !content.starts_with(|character: char| character.is_ascii_alphabetic()) {
        return None;
    }
    let is_in_name =
        |character: char| character.is_ascii_alphanumeric() || ":-".contains(character);
    let attributes = content.trim_start_matches(is_in_name);
    let has_no_attributes = matches!(attributes.trim(), "" | "/");
    let has_attributes = attributes.starts_with(char::is_whitespace) && attributes.contains('=');
    (is_declaration || has_no_attributes || has_attributes).then_some(content_length + 2)
}

/// Decodes HTML entities, including those that were escaped twice (`&amp;amp;`).
pub fn decode_entities(text: &str) -> Cow<'_, str> {
    // The rules for attributes do not decode `cats&notes`. Those for text would decode `&not`.
    match htmlize::unescape_attribute(text) {
        Cow::Owned(decoded) => htmlize::unescape_attribute(decoded).into_owned().into(),
        unchanged => unchanged,
    }
}

/// Iterates over the parts of `text` that lie between URLs and e-mail addresses.
pub fn split_at_links(text: &str) -> impl Iterator<Item = &str> {
    let may_have_link = text.bytes().any(|byte| matches!(byte, b'/' | b'@'))
        || text.as_bytes().array_windows().any(|bytes| matches!(bytes, b"www." | b"WWW."));
    let links = may_have_link.then(|| LinkFinder::new().url_must_have_scheme(false).links(text));
    let link_ranges = links.into_iter().flatten().filter(is_certain_link);
    let mut start = 0;
    link_ranges
        .map(|link| link.start()..link.end())
        .chain(std::iter::once(text.len()..text.len()))
        .map(move |range| {
            let part = &text[start..range.start];
            start = range.end;
            part
        })
}

fn is_certain_link(link: &Link) -> bool {
    let text = link.as_str();
    let top_level_domain = text.split_once('/').and_then(|(host, _)| host.rsplit('.').next());
    *link.kind() == LinkKind::Email
        || text.contains("://")
        || text.get(..4).is_some_and(|prefix| prefix.eq_ignore_ascii_case("www."))
        || top_level_domain.is_some_and(|domain| TOP_LEVEL_DOMAINS.contains(&domain))
}
