//! Adds to and removes from JSON text, leaving every other byte as it is.
//!
//! Removing what was last added gives back the earlier text exactly, except for the space inside
//! a container that was empty. `append` returns that, for the caller to keep.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use serde::Serialize;
use serde_json::Value;

/// A path from the root, of keys and of indexes written as text.
pub type Path<'a> = &'a [&'a str];

/// An object's or array's span, and its children's keys and spans.
struct Container {
    span: Range<usize>,
    children: Vec<(String, Range<usize>)>,
}

fn children<'a, 't>(node: &'a Node<'t>) -> Vec<(String, Range<usize>, &'a Node<'t>)> {
    let mut found = Vec::new();
    for it in node.as_object().iter().flat_map(|object| &object.properties) {
        found.push((it.name.as_str().into(), it.start()..it.end(), &it.value));
    }
    for (index, it) in node.as_array().iter().flat_map(|array| &array.elements).enumerate() {
        found.push((index.to_string(), it.start()..it.end(), it));
    }
    found
}

fn root(text: &str) -> Option<Node<'_>> {
    jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value
}

fn container(text: &str, path: Path) -> Option<Container> {
    let root = root(text)?;
    let node = path.iter().try_fold(&root, |node, key| {
        Some(children(node).into_iter().find(|child| child.0 == *key)?.2)
    })?;
    let children = children(node).into_iter().map(|(key, span, _)| (key, span)).collect();
    Some(Container { span: node.start()..node.end(), children })
}

/// The first key that occurs twice in the root, or anywhere below one of `branches`, and its line.
/// A host reads the last of the two, and an edit could go into the other.
pub fn repeated_key(text: &str, branches: &[&str]) -> Option<(String, usize)> {
    fn search(node: &Node, only: Option<&[&str]>) -> Option<(String, usize)> {
        let mut seen = std::collections::HashSet::new();
        let mut watched = children(node)
            .into_iter()
            .filter(|(key, ..)| only.is_none_or(|keys| keys.contains(&key.as_str())));
        watched.find_map(|(key, span, child)| {
            if seen.insert(key.clone()) { search(child, None) } else { Some((key, span.start)) }
        })
    }
    search(&root(text)?, Some(branches))
        .map(|(key, offset)| (key, text[..offset].matches('\n').count() + 1))
}

fn space_before(text: &str, offset: usize) -> &str {
    &text[text[..offset].trim_end().len()..offset]
}

/// The space that starts the line which `offset` is on.
fn indent_at(text: &str, offset: usize) -> &str {
    let line_start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line = &text[line_start..offset];
    &line[..line.len() - line.trim_start().len()]
}

/// `key: value` or a bare value. `layout` is the file's unit of indentation, and what starts each
/// line after the first. With none, it is all on one line.
fn render(key: Option<&str>, value: &Value, layout: Option<(&str, &str)>) -> String {
    let text = match layout {
        Some((unit, margin)) => indented(value, unit).replace('\n', margin),
        None => value.to_string(),
    };
    let space = if layout.is_some() { " " } else { "" };
    match key {
        Some(key) => format!("{}:{space}{text}", Value::from(key)),
        None => text,
    }
}

fn indented(value: &Value, unit: &str) -> String {
    let mut bytes = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(unit.as_bytes());
    // Writing a `Value` to memory cannot fail.
    let _ = value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter));
    String::from_utf8_lossy(&bytes).into()
}

/// The text with a space for each byte of a comment, so that lines and offsets stay as they are.
pub fn without_comments(text: &str) -> String {
    let mut plain = text.to_owned();
    let mut scanner = jsonc_parser::Scanner::new(text, &Default::default());
    // What does not scan is left for the parser to report.
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            let span = scanner.token_start()..scanner.token_end();
            let blank =
                text[span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
            plain.replace_range(span, &blank.collect::<String>());
        }
    }
    plain
}

pub fn has_a_comment(text: &str, path: Path) -> bool {
    container(text, path).is_some_and(|it| without_comments(text)[it.span.clone()] != text[it.span])
}

fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The file's unit of indentation. A file that has everything on one line has none, and stays that way.
fn unit_of(text: &str) -> Option<String> {
    match container(text, &[])?.children.first() {
        Some((_, first)) => {
            space_before(text, first.start).rsplit_once('\n').map(|(_, unit)| unit.into())
        }
        None => Some("  ".into()),
    }
}

/// A value laid out as the child at `offset` is, and the space that goes before it.
fn like_the_child_at(
    text: &str,
    offset: usize,
    key: Option<&str>,
    value: &Value,
) -> (String, String) {
    let space = space_before(text, offset);
    let margin = format!("{}{}", newline_of(text), indent_at(text, offset));
    match unit_of(text) {
        Some(unit) if space.contains('\n') => (render(key, value, Some((&unit, &margin))), margin),
        _ => (render(key, value, None), space.into()),
    }
}

/// Adds a last child to the container at `path`. If that was empty, returns the space it held.
pub fn append(text: &mut String, path: Path, key: Option<&str>, value: &Value) -> Option<String> {
    let Container { span, children } = container(text, path)?;
    // The end of the last thing inside, which may be a comment.
    let end = text[..span.end - 1].trim_end().len();
    let newline = newline_of(text);
    if let Some((_, last)) = children.last() {
        let (added, space) = like_the_child_at(text, last.start, key, value);
        let is_on_a_new_line = space.contains('\n');
        text.insert_str(if is_on_a_new_line { end } else { last.end }, &format!("{space}{added}"));
        text.insert(last.end, ',');
        return None;
    }
    let outer = format!("{newline}{}", indent_at(text, span.start));
    let has_comments = end > span.start + 1;
    let added = match unit_of(text).or(has_comments.then(String::new)) {
        Some(unit) => {
            let margin = format!("{outer}{unit}");
            format!("{margin}{}{outer}", render(key, value, Some((&unit, &margin))))
        }
        None => render(key, value, None),
    };
    let space = text[end..span.end - 1].to_owned();
    text.replace_range(end..span.end - 1, &added);
    Some(space)
}

/// Puts `value` in the place of the array's item at `path`.
pub fn replace(text: &mut String, path: Path, value: &Value) -> Option<()> {
    let (index, parent) = path.split_last()?;
    let (_, span) =
        container(text, parent)?.children.into_iter().find(|child| child.0 == *index)?;
    let (item, _) = like_the_child_at(text, span.start, None, value);
    text.replace_range(span, &item);
    Some(())
}

/// Removes the child at `path`, and leaves the comments around it. If it was the only child,
/// `space` is left at the end of its container.
pub fn remove(text: &mut String, path: Path, space: &str) -> Option<()> {
    let (key, parent) = path.split_last()?;
    let Container { span, children } = container(text, parent)?;
    let index = children.iter().position(|child| child.0 == *key)?;
    let own = &children[index].1;
    let plain = without_comments(text);
    let without_the_comma = |gap: Range<usize>| {
        let comma = gap.start + plain[gap.clone()].find(',')?;
        Some(format!("{}{}", &text[gap.start..comma], &text[comma + 1..gap.end]))
    };
    let (removed, left) = match (index.checked_sub(1), children.get(1)) {
        (Some(before), _) => {
            let start = children[before].1.end;
            (start..own.end, without_the_comma(start..own.start)?.trim_end().to_owned())
        }
        (None, Some((_, next))) => {
            (own.start..next.start, without_the_comma(own.end..next.start)?.trim_start().to_owned())
        }
        (None, None) => {
            let after = text[own.end..span.end - 1].trim_end();
            (
                span.start + 1..span.end - 1,
                format!("{}{after}{space}", text[span.start + 1..own.start].trim_end()),
            )
        }
    };
    // A `//` comment must still end before whatever now follows it.
    let is_open = left.rsplit('\n').next()?.contains("//")
        && !text[removed.end..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
    let end = if is_open { newline_of(text) } else { "" };
    text.replace_range(removed, &format!("{left}{end}"));
    Some(())
}
