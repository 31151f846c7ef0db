//! Files into and out of the page.

use js_sys::Promise;
use leptos::prelude::{document, set_timeout};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FileList, FileReader, HtmlAnchorElement, Url};

pub fn list(files: Option<FileList>) -> Vec<web_sys::File> {
    files.map_or_default(|files| (0..files.length()).filter_map(|index| files.get(index)).collect())
}

pub async fn data_url(blob: &Blob) -> Option<String> {
    let reader = FileReader::new().ok()?;
    let read = Promise::new(&mut |resolve, _| reader.set_onloadend(Some(&resolve)));
    reader.read_as_data_url(blob).ok()?;
    JsFuture::from(read).await.ok()?;
    reader.result().ok()?.as_string()
}

pub fn download(blob: &Blob, name: &str) {
    let (Ok(url), Ok(link)) = (Url::create_object_url_with_blob(blob), document().create_element("a")) else { return };
    let link: HtmlAnchorElement = link.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    set_timeout(move || drop(Url::revoke_object_url(&url)), std::time::Duration::from_secs(60));
}
