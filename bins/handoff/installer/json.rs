//! Adds to and removes from JSON text, leaving every other byte as it is.
//!
//! Removing what was last added gives back the earlier text exactly, except for the space inside
//! a container that was empty. `append` returns that, for the caller to keep.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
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
    match node {
        Node::Object(object) => object
            .properties
            .iter()
            .map(|p| (p.name.as_str().into(), p.start()..p.end(), &p.value))
            .collect(),
        Node::Array(array) => array
            .elements
            .iter()
            .enumerate()
            .map(|(i, e)| (i.to_string(), e.start()..e.end(), e))
            .collect(),
        _ => Vec::new(),
    }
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

/// Adds a last child to the container at `path`. If that was empty, returns the space it held.
pub fn append(text: &mut String, path: Path, key: Option<&str>, value: &Value) -> Option<String> {
    let top =
        container(text, &[])?.children.first().map(|(_, span)| space_before(text, span.start));
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    // A file that has everything on one line stays that way.
    let unit = top.map_or(Some("  "), |space| space.rsplit_once('\n').map(|(_, indent)| indent));
    let Container { span, children } = container(text, path)?;
    if let Some((_, last)) = children.last() {
        let space = space_before(text, last.start);
        let margin = format!("{newline}{}", indent_at(text, last.start));
        let layout = match unit {
            Some(unit) if space.contains('\n') => Some((unit, margin.as_str())),
            _ => None,
        };
        let added = format!(
            ",{}{}",
            if layout.is_some() { &margin } else { space },
            render(key, value, layout)
        );
        text.insert_str(last.end, &added);
        return None;
    }
    let outer = format!("{newline}{}", indent_at(text, span.start));
    let added = match unit {
        Some(unit) => format!(
            "{outer}{unit}{}{outer}",
            render(key, value, Some((unit, &format!("{outer}{unit}"))))
        ),
        None => render(key, value, None),
    };
    let inside = span.start + 1..span.end - 1;
    let space = text[inside.clone()].to_owned();
    text.replace_range(inside, &added);
    Some(space)
}

/// Removes the child at `path`. If it was the only one, `space` is left in its container.
pub fn remove(text: &mut String, path: Path, space: &str) -> Option<()> {
    let (key, parent) = path.split_last()?;
    let Container { span, children } = container(text, parent)?;
    let index = children.iter().position(|child| child.0 == *key)?;
    let own = &children[index].1;
    match (index.checked_sub(1), children.get(1)) {
        (Some(before), _) => text.replace_range(children[before].1.end..own.end, ""),
        (None, Some((_, next))) => text.replace_range(own.start..next.start, ""),
        (None, None) => text.replace_range(span.start + 1..span.end - 1, space),
    }
    Some(())
}
