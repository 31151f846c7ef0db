//! Checking what a user sends.

use ambit_shared::api::{ImageUpload, TESTER_MODEL};
use ambit_shared::event::UserMessage;
use ambit_shared::limits::{IMAGE_BYTES, IMAGES_PER_MESSAGE, MESSAGE_BYTES};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::llm::Models;
use crate::problem::Problem;
use crate::store::StoredImage;

pub fn accept(text: String, uploads: Vec<ImageUpload>) -> Result<(UserMessage, Vec<StoredImage>), Problem> {
    if text.trim().is_empty() && uploads.is_empty() {
        return Err(Problem::invalid("The message is empty. Write something, or attach an image."));
    }
    if text.len() > MESSAGE_BYTES {
        let limit = MESSAGE_BYTES >> 20;
        return Err(Problem::too_large(format!(
            "The message is over {limit} MiB. Save it as a file in the folder, and name that."
        )));
    }
    if uploads.len() > IMAGES_PER_MESSAGE {
        return Err(Problem::too_large(format!(
            "A message takes {IMAGES_PER_MESSAGE} images at most. Send the others in a second one."
        )));
    }
    let images = uploads.into_iter().map(image).collect::<Result<Vec<_>, _>>()?;
    let references = images.iter().map(|image| image.reference.clone()).collect();
    Ok((UserMessage { text, images: references, tool_names: None }, images))
}

/// The type is taken from the bytes: a provider refuses a mislabelled image, and then every later request too.
fn image(upload: ImageUpload) -> Result<StoredImage, Problem> {
    let bytes = BASE64_STANDARD
        .decode(&upload.data)
        .map_err(|error| Problem::invalid(format!("An image's `data` is not base64: {error}")))?;
    if bytes.len() > IMAGE_BYTES {
        return Err(Problem::too_large(format!(
            "An image is over {} MiB. Scale it down or crop it.",
            IMAGE_BYTES >> 20
        )));
    }
    let media_type = crate::host::image_type(&bytes).ok_or_else(|| {
        Problem::invalid(format!(
            "The {:?} attachment is not a PNG, JPEG, GIF or WebP image. Convert it to one.",
            upload.media_type
        ))
    })?;
    Ok(StoredImage::new(media_type.to_owned(), bytes))
}

pub async fn known_model(models: &Models, id: String) -> Result<String, Problem> {
    // A run leaves the tester for the default model, which would get a message that was not meant for it.
    if id == TESTER_MODEL && !models.default_model().await.is_ok_and(|model| model.id() == id) {
        return Err(Problem::invalid(
            "The preset tester only stands in for a default model. GET /api/models lists the real ones.",
        ));
    }
    match models.find(&id).await {
        Some(_) => Ok(id),
        None => {
            Err(Problem::invalid(format!("There is no model {id:?}. GET /api/models lists them, as provider/model.")))
        }
    }
}
