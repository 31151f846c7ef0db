//! Mends the Chat Completions frames that the library would misread. Many servers speak that format loosely.
//!
//! The pieces of tool calls are gathered here, and the library gets the calls whole when the stream ends.

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

/// Some servers send this before a call's real arguments, or after them.
const NO_ARGUMENTS: &str = "{}";

#[derive(Default)]
pub struct ChatRepair {
    calls: Vec<Call>,
    finish_reason: Value,
}

/// A piece of a call, or all of its pieces so far.
struct Call {
    index: Option<i64>,
    id: Option<String>,
    name: Option<String>,
    arguments: String,
    /// Such as Gemini's signature.
    other_fields: Map<String, Value>,
}

impl ChatRepair {
    /// What the library should get in place of `frame`, if anything.
    pub fn mended(&mut self, frame: String) -> Option<String> {
        if self.calls.is_empty() && !frame.contains(r#""tool_calls""#) && !frame.contains(r#""error""#) {
            return Some(frame);
        }
        let Ok(mut json) = serde_json::from_str::<Value>(&frame) else { return Some(frame) };
        if let Some(error) = error_in(&json) {
            return Some(json!({"error": error}).to_string());
        }
        let finish_reason = &json["choices"][0]["finish_reason"];
        let is_more = says_something(finish_reason) || says_something(&json["usage"]);
        if says_something(finish_reason) {
            self.finish_reason = finish_reason.clone();
        }
        let Some(Value::Object(delta)) = json.pointer_mut("/choices/0/delta") else { return Some(frame) };
        let Some(Value::Array(pieces)) = delta.remove("tool_calls") else { return Some(frame) };
        pieces.into_iter().filter_map(Call::read).for_each(|piece| self.gather(piece));
        (is_more || delta.values().any(says_something)).then(|| json.to_string())
    }

    /// One frame with the calls that have been held back.
    pub fn whole_calls(&mut self) -> Option<String> {
        let calls = self.calls.drain(..).enumerate().map(|(index, call)| {
            let mut whole = Value::Object(call.other_fields);
            (whole["index"], whole["id"]) = (index.into(), call.id.into());
            whole["function"] = json!({"name": call.name, "arguments": call.arguments});
            whole
        });
        let calls: Vec<_> = calls.collect();
        (!calls.is_empty()).then(|| {
            let choice = json!({"index": 0, "delta": {"tool_calls": calls}, "finish_reason": self.finish_reason});
            json!({"choices": [choice]}).to_string()
        })
    }

    fn gather(&mut self, piece: Call) {
        let at_index = |call: &Call| piece.index.is_none() || call.index == piece.index;
        // Some servers count the pieces with the index, and not the calls.
        let left_open = |call: &Call| piece.name.is_none() && !call.is_whole();
        let place = (self.calls.iter().rposition(|call| at_index(call) && piece.has_id_of(call)))
            .or_else(|| self.calls.iter().rposition(at_index))
            .or_else(|| self.calls.last().is_some_and(left_open).then(|| self.calls.len() - 1));
        match place.filter(|at| !piece.begins_after(&self.calls[*at])) {
            Some(at) => self.calls[at].extend(piece),
            None => self.calls.push(piece),
        }
    }
}

impl Call {
    fn read(piece: Value) -> Option<Self> {
        let Value::Object(mut fields) = piece else { return None };
        let mut take = |key| fields.remove(key).unwrap_or_default();
        let (index, id, function) = (take("index"), take("id"), take("function"));
        let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let arguments = match &function["arguments"] {
            object @ Value::Object(_) => object.to_string(),
            other => text(other).unwrap_or_default(),
        };
        fields.retain(|_, value| says_something(value));
        Some(Self {
            index: index.as_i64(),
            id: text(&id),
            name: text(&function["name"]),
            arguments,
            other_fields: fields,
        })
    }

    fn has_id_of(&self, other: &Self) -> bool {
        self.id.is_some() && self.id == other.id
    }

    fn is_whole(&self) -> bool {
        self.arguments.trim_end().ends_with('}') && serde_json::from_str::<IgnoredAny>(&self.arguments).is_ok()
    }

    /// Some servers repeat the name in every piece, and some make up an id for each, so neither alone begins a call.
    fn begins_after(&self, open: &Self) -> bool {
        let (Some(name), Some(open_name)) = (&self.name, &open.name) else { return false };
        let arguments = self.arguments.trim_start();
        if name != open_name {
            true
        } else if self.has_id_of(open) {
            let adds_nothing = ["", NO_ARGUMENTS, &open.arguments].contains(&self.arguments.as_str());
            !adds_nothing && open.arguments != NO_ARGUMENTS && open.is_whole()
        } else if self.id.is_some() && open.id.is_some() {
            arguments.is_empty() || arguments.starts_with('{')
        } else {
            (open.id.is_none() || !arguments.is_empty()) && open.is_whole()
        }
    }

    fn extend(&mut self, piece: Self) {
        let repeats = (piece.arguments == NO_ARGUMENTS || piece.arguments == self.arguments) && self.is_whole();
        if self.arguments == NO_ARGUMENTS && piece.arguments.starts_with('{') {
            self.arguments = piece.arguments;
        } else if !repeats {
            self.arguments.push_str(&piece.arguments);
        }
        self.id = self.id.take().or(piece.id);
        self.name = self.name.take().or(piece.name);
        self.other_fields.extend(piece.other_fields);
    }
}

/// The library looks for an error only in a frame with no choices. OpenRouter sends one beside them or inside one, and
/// vLLM as the whole frame.
fn error_in(frame: &Value) -> Option<&Value> {
    let whole = (frame["object"] == "error").then_some(frame);
    [&frame["error"], &frame["choices"][0]["error"]].into_iter().chain(whole).find(|error| says_something(error))
}

fn says_something(value: &Value) -> bool {
    !value.is_null() && value != "" && value != false
}
