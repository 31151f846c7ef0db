//! `readFile`.

mod lines;

use std::sync::{Arc, LazyLock};

use ambit_shared::limits::IMAGE_BYTES;
use ambit_shared::tool::READ_FILE;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use self::lines::{End, Excerpt, Range};
use super::{Image, Output, Tool, ToolSpec};
use crate::host::{OpenFile, Reader, Supervisor, blocking, image_type};
use crate::policy::Failure;

static SPEC: LazyLock<ToolSpec> = LazyLock::new(|| ToolSpec::of::<Input>(READ_FILE));

const DEFAULT_LINES: u64 = 2000;

/// Read a text file, or look at a PNG, JPEG, GIF or WebP image. Text comes exactly as it is in the file, with no line
/// numbers, up to 2000 lines or 50 KiB a call; a note in brackets at the end then says how to go on. To read several
/// files, make several calls in one reply.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    /// Relative to the project folder.
    path: String,
    /// The first line to read, counting from 1. Negative counts from the end: -100 reads the last 100 lines.
    offset: Option<i64>,
    /// The most lines to read.
    limit: Option<u64>,
    /// Only to go on inside a very long line: how many of its bytes to skip.
    column: Option<u64>,
}

pub struct ReadFile(Reader);

impl ReadFile {
    pub fn new(reader: Reader) -> Self {
        Self(reader)
    }
}

impl Tool for ReadFile {
    fn spec(&self) -> &ToolSpec {
        &SPEC
    }

    fn run(&self, arguments: Value, session: Arc<dyn Supervisor>) -> BoxFuture<'_, Result<Output, Failure>> {
        let reader = self.0.clone();
        Box::pin(blocking(move || {
            let input: Input = SPEC.parse(arguments)?;
            let file = reader.open(&input.path)?;
            // Noted first: if the file changes during the read, a later write is refused rather than let through.
            file.note_read(&*session)?;
            match image_type(&file.head(16)?) {
                Some(media_type) => read_image(&file, media_type, &*session),
                None => read_text(&file, &input, &*session).map(Output::from),
            }
        }))
    }
}

fn read_text(file: &OpenFile, input: &Input, session: &dyn Supervisor) -> Result<String, Failure> {
    let range = Range {
        offset: input.offset.filter(|&offset| offset != 0).unwrap_or(1),
        limit: input.limit.filter(|&limit| limit != 0).unwrap_or(DEFAULT_LINES),
        column: input.column.unwrap_or(0),
    };
    let excerpt = lines::read(&file.file, file.len, file.encoding()?, range, session.cancel());
    let Excerpt { mut text, end, valid } = excerpt.map_err(|error| file.explain(&error))?;
    let size = file.len;
    let mut note = |note: &str| text += &format!("{}[{note}]", if text.is_empty() { "" } else { "\n" });
    if !valid {
        note("The file is not valid UTF-8. Each � stands for bytes that are not.");
    }
    match end {
        End::OfFile => {}
        End::Missed { lines: 0 } => note("The file is empty."),
        End::Missed { lines } => {
            return Err(Failure::Failed(format!("{} ends at line {lines}. Use a smaller offset.", input.path)));
        }
        End::BeforeLine { offset } => note(&format!("More follows ({size} bytes in all). Go on with offset={offset}.")),
        End::InLine { offset, column } => note(&format!(
            "This line is cut ({size} bytes in all). Go on with offset={offset} and column={column}, or search the file."
        )),
    }
    Ok(text)
}

fn read_image(file: &OpenFile, media_type: &str, session: &dyn Supervisor) -> Result<Output, Failure> {
    let about = format!("{} is an image ({media_type}, {} bytes)", file.path, file.len);
    if !session.model_takes_images() {
        return Err(Failure::Failed(format!("{about}, and this model does not take images.")));
    }
    if file.len > IMAGE_BYTES as u64 {
        return Err(Failure::Failed(format!("{about}, over the limit of {} MiB.", IMAGE_BYTES >> 20)));
    }
    let image = Image { media_type: media_type.to_owned(), bytes: file.head(IMAGE_BYTES)? };
    Ok(Output { text: format!("{about}."), images: vec![image] })
}
