//! JSON objects as fields.

use std::{borrow::Cow, fmt};

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::fields::{Fields, Value};
use super::{ReadOptions, source::Source};
use crate::notation::{ReadError, excerpt};

/// How far the parser may run before an object's end is known. It bounds the cost of a broken one.
const USUAL_BYTES: usize = 1024;

/// An inner object is opened only if its path is this short, which bounds depth and memory.
const MAX_PATH_BYTES: usize = 48;

/// Reads the object at the start of the window into `fields`, unless the input fails first.
pub(super) fn read_object(
    source: &mut Source,
    fields: &mut Fields,
    options: &ReadOptions,
) -> Option<()> {
    // Usually the object is one short line that has all arrived. If not, find its end first.
    let near = &source.window()[..source.window().floor_char_boundary(USUAL_BYTES)];
    let line = memchr::memchr(b'\n', near.as_bytes());
    match parse(&near[..line.unwrap_or(near.len())], fields, options) {
        Ok(length) if Some(length) == line => source.consume_line(length + 1),
        Ok(length) => source.consume(length),
        Err(_) => {
            let length = object_length(source)?;
            let text = &source.window()[..length];
            if let Err(error) = parse(text, fields, options) {
                *fields = Fields { fault: Some(fault(&error, text)), ..Fields::default() };
            }
            source.consume(length);
        }
    }
    Some(())
}

/// Returns the object's length.
fn parse(json: &str, fields: &mut Fields, options: &ReadOptions) -> serde_json::Result<usize> {
    (fields.is_json, fields.fault) = (true, None);
    json.clone_into(&mut fields.text);
    fields.values.clear();
    let length = add_members(fields, json, 0, "")?;
    if fields.columns.is_empty() || fields.names.len() > fields.values.len() {
        fields.names.truncate(fields.values.len());
        fields.assign_roles(options);
    }
    Ok(length)
}

/// A JSON value as text: a string's contents, or anything else as it was written.
pub(super) fn text_of(json: &str) -> Cow<'_, str> {
    match json.strip_prefix('"').and_then(|s| s.strip_suffix('"')) {
        Some(inner) if inner.bytes().all(|byte| byte != b'\\') => inner.into(),
        Some(inner) => serde_json::from_str(json).map_or(inner.into(), Cow::Owned),
        None => json.into(),
    }
}

/// The parser's message, with the text at fault in place of a position within the object.
fn fault(error: &serde_json::Error, json: &str) -> ReadError {
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = line.get(error.column().saturating_sub(1)..).filter(|_| !error.is_eof());
    ReadError::Json(rest.map_or(cause.into(), |rest| format!("{cause} at {}", excerpt(rest))))
}

/// The bytes up to the closing brace or, if that is lost, to the next line that starts an object.
fn object_length(source: &mut Source) -> Option<usize> {
    let (mut depth, mut previous) = (0, b' ');
    let (mut quoted, mut escaped) = (false, false);
    let stop = source.find(0, |byte| {
        let line_start = std::mem::replace(&mut previous, byte) == b'\n';
        match byte {
            b'\n' => (quoted, escaped) = (false, false),
            _ if escaped => escaped = false,
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            b'{' if line_start => return true,
            b'{' if !quoted => depth += 1,
            b'}' if !quoted => depth -= 1,
            _ => {}
        }
        byte == b'}' && depth == 0
    });
    let length = stop.map(|(at, byte)| at + usize::from(byte == b'}'));
    length.or((!source.has_failed()).then(|| source.window().len()))
}

/// Adds the members of the object that starts `json`, which is at `offset` in the fields' text.
/// Those of an inner one are named by their path. Returns the object's length.
fn add_members(
    fields: &mut Fields,
    json: &str,
    offset: usize,
    path: &str,
) -> serde_json::Result<usize> {
    let has_escapes = memchr::memchr(b'\\', json.as_bytes()).is_some();
    let mut parser = serde_json::Deserializer::from_str(json);
    let mut keys = Keys { has_escapes, list: SmallVec::new() };
    parser.deserialize_map(&mut keys)?;
    let length = parser.into_iter::<IgnoredAny>().byte_offset();
    let place = |part: &str| part.as_ptr().addr() - json.as_ptr().addr();
    for (at, &key) in keys.list.iter().enumerate() {
        let (start, end) = (
            place(key) + key.len() + 1,
            keys.list.get(at + 1).map_or(length, |next| place(next)) - 1,
        );
        let value = &json[start..end].trim_ascii()[1..];
        let value = value.strip_suffix(',').unwrap_or(value).trim_ascii();
        let (index, is_nested) = (fields.values.len(), !path.is_empty());
        let name = if has_escapes { text_of(&json[place(key) - 1..start]) } else { key.into() };
        let name = if is_nested { format!("{path}{name}").into() } else { name };
        if fields.names.get(index).is_none_or(|known| known != name.trim_ascii()) {
            fields.names.truncate(index);
            fields.names.push(name.trim_ascii().to_owned());
            fields.columns.clear();
        }
        let start = offset + place(value);
        let end = start + value.len();
        let text = match value.as_bytes()[0] {
            b'n' | b'{' => None,
            b'"' if has_escapes && let Cow::Owned(unescaped) = text_of(value) => {
                fields.text += &unescaped;
                Some(fields.text.len() - unescaped.len()..fields.text.len())
            }
            b'"' => Some(start + 1..end - 1),
            _ => Some(start..end),
        };
        fields.values.push(Value { raw: start..end, is_nested, text });
        if value.starts_with('{') && name.len() < MAX_PATH_BYTES {
            add_members(fields, value, start, &format!("{name}."))?;
        }
    }
    Ok(length)
}

/// Checks an object and finds its keys, between their quotes. Each value lies between two of
/// them: asking for it as a [`RawValue`] would parse it twice.
struct Keys<'de> {
    /// Whether a key may have escapes, and so cannot be borrowed as a string.
    has_escapes: bool,
    list: SmallVec<[&'de str; 16]>,
}

impl<'de> Visitor<'de> for &mut Keys<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let inner = |key: &'de RawValue| &key.get()[1..key.get().len() - 1];
        while let Some(key) =
            if self.has_escapes { map.next_key()?.map(inner) } else { map.next_key()? }
        {
            map.next_value::<IgnoredAny>()?;
            self.list.push(key);
        }
        Ok(())
    }
}
