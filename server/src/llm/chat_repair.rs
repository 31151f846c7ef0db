//! Mends the Chat Completions frames that the library would misread. Many servers speak that format loosely.

use serde::de::IgnoredAny;
use serde_json::Value;

#[derive(Default)]
pub struct ChatRepair {
    calls: Vec<Call>,
}

/// A call as the server has sent it so far.
struct Call {
    index: Option<u64>,
    id: Option<String>,
    name: Option<String>,
    arguments: String,
}

impl ChatRepair {
    /// `None` if the frame is right as it is.
    pub fn mended(&mut self, frame: &str) -> Option<String> {
        if !frame.contains(r#""tool_calls""#) && !frame.contains(r#""error""#) {
            return None;
        }
        let mut frame: Value = serde_json::from_str(frame).ok()?;
        // OpenRouter sends an error in a frame that also has choices, where the library does not look for one.
        if frame["error"].is_object() {
            frame.as_object_mut()?.remove("choices")?;
            return Some(frame.to_string());
        }
        let mut renumbered = false;
        for delta in frame.pointer_mut("/choices/0/delta/tool_calls")?.as_array_mut()? {
            let index = self.place(delta);
            renumbered |= delta.as_object_mut()?.insert("index".to_owned(), index.into()) != Some(index.into());
        }
        renumbered.then(|| frame.to_string())
    }

    /// The number of the call that `delta` belongs to. Without one, the library joins calls that share an index and
    /// have no ids, and parses a call's arguments afresh for each piece of them.
    fn place(&mut self, delta: &Value) -> usize {
        let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let function = &delta["function"];
        let arguments = match &function["arguments"] {
            object @ Value::Object(_) => object.to_string(),
            other => text(other).unwrap_or_default(),
        };
        let piece =
            Call { index: delta["index"].as_u64(), id: text(&delta["id"]), name: text(&function["name"]), arguments };

        let at_index = |call: &Call| piece.index.is_none() || call.index == piece.index;
        let by_id = self.calls.iter().rposition(|call| at_index(call) && piece.id.is_some() && call.id == piece.id);
        let latest = || self.calls.iter().rposition(at_index).filter(|at| !piece.begins_after(&self.calls[*at]));
        match by_id.or_else(latest) {
            Some(at) => {
                self.calls[at].arguments.push_str(&piece.arguments);
                at
            }
            None => {
                self.calls.push(piece);
                self.calls.len() - 1
            }
        }
    }
}

impl Call {
    /// Some servers repeat the name in every piece, so a name alone does not begin a call.
    fn begins_after(&self, open: &Self) -> bool {
        let differs =
            |ours: &Option<String>, theirs: &Option<String>| ours.is_some() && theirs.is_some() && ours != theirs;
        let is_whole =
            || open.arguments.trim_end().ends_with('}') && serde_json::from_str::<IgnoredAny>(&open.arguments).is_ok();
        self.name.is_some()
            && (differs(&self.id, &open.id)
                || differs(&self.name, &open.name)
                || ((open.id.is_none() || !self.arguments.is_empty()) && is_whole()))
    }
}
