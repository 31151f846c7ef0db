//! Rewrites a plugin's JSON Schema in the subset that every provider takes, since one schema that a provider
//! rejects fails the whole request. The result may accept more than the original: the plugin checks its input.

use serde_json::{Map, Value, json};

type Schema = Map<String, Value>;

const MAX_DEPTH: usize = 32;
const MAX_NODES: usize = 5000;
const MAX_BYTES: usize = 128 << 10;
const TYPES: [&str; 6] = ["object", "array", "string", "number", "integer", "boolean"];
const BOUNDS: [&str; 6] = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];

/// Fails with the reason, which completes "It was skipped because …".
pub fn convert(root: &Value) -> Result<Value, String> {
    let mut schema = Converter { root, open: vec!["#"], nodes: 0 }.node(root, 0)?;
    // Providers take no alternatives at the top, so the model is offered the parameters of them all.
    if let Some(Value::Array(choices)) = schema.remove("anyOf") {
        for mut choice in choices.into_iter().filter_map(|choice| choice.as_object().cloned()) {
            choice.remove("required");
            merge(&mut schema, choice);
        }
    }
    if schema.entry("type").or_insert(json!("object")) != "object" {
        return Err("its input is not an object".to_owned());
    }
    let takes = |name: &str| {
        (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
    };
    let properties = schema.entry("properties").or_insert(json!({}));
    if let Some(name) = properties.as_object().into_iter().flat_map(Map::keys).find(|name| !takes(name)) {
        return Err(format!("some providers reject a parameter named {name:?}"));
    }
    let schema = Value::Object(schema);
    if schema.to_string().len() > MAX_BYTES { Err(too_large()) } else { Ok(schema) }
}

fn too_large() -> String {
    format!("its schema is over {} KiB, {MAX_NODES} parts or {MAX_DEPTH} levels", MAX_BYTES >> 10)
}

struct Converter<'a> {
    root: &'a Value,
    /// The references that are being expanded.
    open: Vec<&'a str>,
    nodes: usize,
}

impl<'a> Converter<'a> {
    fn node(&mut self, source: &'a Value, depth: usize) -> Result<Schema, String> {
        self.nodes += 1;
        if depth > MAX_DEPTH || self.nodes > MAX_NODES {
            return Err(too_large());
        }
        let mut schema = plain_keywords(source);
        if let Some(properties) = source["properties"].as_object() {
            let mut converted = Schema::new();
            for (name, property) in properties {
                converted.insert(name.clone(), self.node(property, depth + 1)?.into());
            }
            schema.entry("type").or_insert(json!("object"));
            schema.insert("properties".to_owned(), converted.into());
        }
        for keyword in ["items", "additionalProperties"] {
            if source[keyword].is_object() {
                schema.insert(keyword.to_owned(), self.node(&source[keyword], depth + 1)?.into());
            }
        }
        if let Some(reference) = source["$ref"].as_str() {
            merge(&mut schema, self.follow(reference, depth)?);
        }
        for part in list(&source["allOf"]) {
            merge(&mut schema, self.node(part, depth + 1)?);
        }
        let mut choices = Vec::new();
        for choice in list(&source["anyOf"]).iter().chain(list(&source["oneOf"])) {
            if choice["type"] != "null" {
                choices.push(self.node(choice, depth + 1)?);
            }
        }
        if choices.is_empty() && !schema.contains_key("type") {
            let types = list(&source["type"]).iter().filter(|name| is_type(name));
            choices.extend(types.map(|name| completed(Schema::from_iter([("type".to_owned(), name.clone())]))));
        }
        match choices.len() {
            0 => {}
            1 => merge(&mut schema, choices.remove(0)),
            _ => drop(schema.insert("anyOf".to_owned(), choices.into())),
        }
        Ok(completed(schema))
    }

    /// A reference to something that is still being expanded keeps only its type, which ends the recursion.
    fn follow(&mut self, reference: &'a str, depth: usize) -> Result<Schema, String> {
        let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
        let target = target.ok_or_else(|| format!("its schema refers to {reference:?}, which is not part of it"))?;
        if self.open.contains(&reference) {
            let mut stub = plain_keywords(target);
            stub.remove("required");
            stub.insert("description".to_owned(), json!("Nested: the same shape as the one that holds it."));
            return Ok(stub);
        }
        self.open.push(reference);
        let expanded = self.node(target, depth + 1);
        self.open.pop();
        expanded
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn is_type(name: &Value) -> bool {
    TYPES.iter().any(|known| name == known)
}

/// The keywords that hold no schema. Those that some provider rejects are told in the description.
fn plain_keywords(source: &Value) -> Schema {
    let mut schema = Schema::new();
    let mut notes: Vec<String> = source["description"].as_str().map(str::to_owned).into_iter().collect();
    if is_type(&source["type"]) {
        schema.insert("type".to_owned(), source["type"].clone());
    }
    let values: Vec<_> = list(&source["enum"]).iter().chain([&source["const"]]).filter(|v| !v.is_null()).collect();
    if values.iter().any(|value| !value.is_string()) {
        notes.push(format!("(one of: {})", json!(values)));
    } else if !values.is_empty() {
        schema.insert("type".to_owned(), json!("string"));
        schema.insert("enum".to_owned(), json!(values));
    }
    for keyword in BOUNDS.into_iter().filter(|keyword| source[keyword].is_number()) {
        schema.insert(keyword.to_owned(), source[keyword].clone());
    }
    for keyword in ["format", "pattern", "default"].into_iter().filter(|keyword| !source[keyword].is_null()) {
        notes.push(format!("({keyword}: {})", source[keyword]));
    }
    if source["required"].is_array() {
        schema.insert("required".to_owned(), source["required"].clone());
    }
    if !notes.is_empty() {
        schema.insert("description".to_owned(), notes.join(" ").into());
    }
    schema
}

/// Adds to `schema` what it lacks of `other`.
fn merge(schema: &mut Schema, other: Schema) {
    for (keyword, value) in other {
        match (keyword.as_str(), schema.get_mut(&keyword), value) {
            ("properties", Some(Value::Object(ours)), Value::Object(theirs)) => {
                for (name, property) in theirs {
                    match ours.get_mut(&name) {
                        Some(known) if *known != property => *known = json!({ "anyOf": [known.take(), property] }),
                        Some(_) => {}
                        None => drop(ours.insert(name, property)),
                    }
                }
            }
            ("required", Some(Value::Array(ours)), Value::Array(theirs)) => ours.extend(theirs),
            (_, None, value) => drop(schema.insert(keyword, value)),
            _ => {}
        }
    }
}

/// OpenAI rejects an array without `items`, and Gemini a required name that is no property.
fn completed(mut schema: Schema) -> Schema {
    if schema.get("type").is_some_and(|name| name == "array") {
        schema.entry("items").or_insert(json!({}));
    }
    let required = schema.remove("required").unwrap_or_default();
    let names = schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
    let required: Vec<_> = names.filter(|name| list(&required).iter().any(|wanted| wanted == *name)).cloned().collect();
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
    schema
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// JSON made of a schema's words, in any arrangement.
    fn jumble() -> impl Strategy<Value = Value> {
        let word = "object|array|string|null|a|#|#/properties/a|#/anyOf/0".prop_map(Value::from);
        let keyword = r"type|properties|a|items|required|enum|const|anyOf|oneOf|allOf|\$ref|additionalProperties";
        prop_oneof![word, Just(Value::Null), Just(json!(1)), Just(json!(true))].prop_recursive(6, 80, 4, move |inner| {
            prop_oneof![
                1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                3 => prop::collection::btree_map(keyword, inner, 0..4).prop_map(|map| json!(map)),
            ]
        })
    }

    fn is_plain(schema: &Value) -> bool {
        let properties = schema["properties"].as_object().into_iter().flat_map(Map::values);
        let mut parts = properties
            .chain(list(&schema["anyOf"]))
            .chain(schema.get("items"))
            .chain(schema.get("additionalProperties"));
        ["$ref", "oneOf", "allOf", "const"].iter().all(|keyword| schema.get(keyword).is_none())
            && schema.get("type").is_none_or(is_type)
            && (schema["type"] != "array" || schema["items"].is_object())
            && parts.all(is_plain)
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

        /// S8
        #[test]
        fn whatever_is_converted_is_plain_all_the_way_down(part in jumble(), choice in jumble()) {
            if let Ok(schema) = convert(&json!({ "properties": { "a": part }, "anyOf": [choice] })) {
                prop_assert!(schema["type"] == "object" && is_plain(&schema), "{}", schema);
            }
        }
    }

    #[track_caller]
    fn check(property: Value, expected: Value) {
        let node = json!({ "type": "object", "properties": { "next": { "$ref": "#/$defs/node" } } });
        let root = json!({ "properties": { "x": property }, "$defs": { "id": { "type": "integer" }, "node": node } });
        assert_eq!(convert(&root), Ok(json!({ "type": "object", "properties": { "x": expected } })));
    }

    /// S8
    #[test]
    fn references_nulls_and_recursion_become_plain_schemas() {
        check(json!({ "$ref": "#/$defs/id", "description": "d" }), json!({ "type": "integer", "description": "d" }));
        check(json!({ "type": ["string", "null"] }), json!({ "type": "string" }));
        check(json!({ "anyOf": [{ "$ref": "#/$defs/id" }, { "type": "null" }] }), json!({ "type": "integer" }));
        check(
            json!({ "type": ["string", "number"] }),
            json!({ "anyOf": [{ "type": "string" }, { "type": "number" }] }),
        );
        check(json!({ "type": "array" }), json!({ "type": "array", "items": {} }));
        check(json!({ "const": "a" }), json!({ "type": "string", "enum": ["a"] }));
        check(json!({ "enum": [1, 2] }), json!({ "description": "(one of: [1,2])" }));
        check(json!(true), json!({}));
        let nested = json!({ "type": "object", "description": "Nested: the same shape as the one that holds it." });
        check(json!({ "$ref": "#/$defs/node" }), json!({ "type": "object", "properties": { "next": nested } }));
    }

    #[test]
    fn alternatives_at_the_top_become_optional_parameters() {
        let choice = |name: &str| json!({ "properties": { name: { "type": "string" } }, "required": [name] });
        let expected =
            json!({ "type": "object", "properties": { "a": { "type": "string" }, "b": { "type": "string" } } });
        assert_eq!(convert(&json!({ "oneOf": [choice("a"), choice("b")] })), Ok(expected));
    }

    /// S8
    #[test]
    fn what_cannot_be_converted_is_refused_with_its_reason() {
        let doubling = |level: usize| {
            let next = json!({ "$ref": format!("#/$defs/{}", level + 1) });
            if level < 14 { json!({ "properties": { "a": next, "b": next } }) } else { json!({}) }
        };
        for (schema, reason) in [
            (json!({ "type": "string" }), "not an object"),
            (json!({ "properties": { "a": { "$ref": "other.json" } } }), "other.json"),
            (json!({ "properties": { "a b": {} } }), "\"a b\""),
            (json!({ "$ref": "#/$defs/0", "$defs": (0..15).map(doubling).collect::<Vec<_>>() }), "5000 parts"),
        ] {
            assert!(convert(&schema).unwrap_err().contains(reason), "{schema}");
        }
    }
}
